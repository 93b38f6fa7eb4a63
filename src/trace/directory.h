/* Finds the chunks of a trace file: from its index, or else by walking it past any damage. */
#pragma once

#include "trace/chunk.h"

struct directory {
	GArray *chunks;		/* of struct chunk, in the file's order */
	unsigned damaged_parts; /* stretches that hold no chunk */
	bool has_end;
	int64_t end_ns;
};

/* `file` is all of the file. With `distrust_index`, every chunk's own header is read. */
struct directory directory_read(struct cursor file, bool distrust_index);
