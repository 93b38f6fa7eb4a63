/* Which inlined function each byte of a procedure comes from, and from which of its lines. */
#pragma once

#include "symbols/formats/pdb/codeview.h"
#include "symbols/formats/pdb/lines.h"

struct inline_range {
	struct extent extent; /* the depth above the offset in the procedure; ordered by site */
	uint32_t parent;      /* the order of the site that this one is in, or 0 */
	uint32_t inlinee;
	struct pdb_position position;
};

/* `records` are those of one procedure. Damage fails it. */
GArray *inline_sites_read(struct cursor *records, const struct pdb_lines *lines);

/* What `caller` inlined at `offset`, or with NULL what the procedure did. NULL if nothing. */
const struct inline_range *inline_sites_find(GArray *ranges, const struct inline_range *caller,
					     uint32_t offset);
