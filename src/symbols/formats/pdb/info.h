/* The PDB's own stream, and the table of source files' names that it leads to. */
#pragma once

#include "base/guid.h"
#include "symbols/formats/pdb/msf.h"

struct pdb_info {
	struct guid guid;
	uint32_t age; /* it rises each time that a tool rewrites the file */
	struct msf_stream strings;
};

struct error *pdb_info_read(const struct msf *msf, struct pdb_info *info);

/* NULL if there is none at `offset`. */
const char *pdb_info_keep_string(const struct pdb_info *info, uint32_t offset, GStringChunk *texts);
