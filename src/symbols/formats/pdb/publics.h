/* The linker's own symbols. They have no sizes, and are all that a stripped PDB has. */
#pragma once

#include "symbols/formats/format.h"
#include "symbols/formats/pdb/dbi.h"

struct pdb_publics;

struct pdb_publics *pdb_publics_read(struct symbol_file *file, const struct dbi *dbi);
void pdb_publics_free(struct pdb_publics *publics);

/* The plain name of the last one from `earliest` to `place`, or NULL. */
const char *pdb_publics_find(struct pdb_publics *publics, uint64_t earliest, uint64_t place);
