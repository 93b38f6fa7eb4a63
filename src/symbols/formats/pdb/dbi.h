/* The header of the DBI stream, which says where everything about code is. */
#pragma once

#include "symbols/formats/pdb/msf.h"

/* In the order in which they follow the header. */
enum dbi_part {
	DBI_MODULES,
	DBI_CONTRIBUTIONS,
	DBI_SECTION_MAP,
	DBI_SOURCES,
	DBI_TYPE_SERVERS,
	DBI_EDITS,
	DBI_DEBUG_STREAMS,
	DBI_PARTS
};

/* Positions in DBI_DEBUG_STREAMS. */
enum dbi_debug_stream {
	DBI_OMAP_TO_SOURCE = 3,
	DBI_SECTIONS = 5,
	DBI_ORIGINAL_SECTIONS = 10,
};

struct dbi {
	struct msf_stream stream;
	struct msf_stream publics;
	struct msf_stream symbols;
	uint32_t age;
	bool is_x86;
	uint64_t part_starts[DBI_PARTS + 1];
};

struct error *dbi_open(const struct msf *msf, struct dbi *dbi);
struct cursor dbi_read_part(const struct dbi *dbi, enum dbi_part part, GByteArray *spill);
struct msf_stream dbi_debug_stream(const struct dbi *dbi, enum dbi_debug_stream which);
