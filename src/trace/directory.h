/* Finds the chunks of a trace file: from its index, or else by walking it past any damage. */
#pragma once

#include "trace/chunk.h"

struct directory {
	GArray *chunks; /* of struct chunk, in the file's order */
	GArray *holes;	/* the offsets, as uint64_t, of stretches that hold no whole chunk */
	unsigned damaged_parts; /* those of them that are not just where the file was cut */
	bool has_end;
	int64_t end_ns;
};

/* `file` is all of the file. With `distrust_index`, every chunk's own header is read. */
struct directory directory_read(struct cursor file, bool distrust_index);
