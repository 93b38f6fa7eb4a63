/* The names of inlined functions, which are put together from the streams of ids and of types. */
#pragma once

#include "symbols/formats/pdb/msf.h"

struct pdb_inlinees;

struct pdb_inlinees *pdb_inlinees_new(const struct msf *msf, GStringChunk *texts);
void pdb_inlinees_free(struct pdb_inlinees *inlinees);

/* The plain name, with its class or namespace; or NULL. */
const char *pdb_inlinees_name(struct pdb_inlinees *inlinees, uint32_t id);
