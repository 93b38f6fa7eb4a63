/* Puts a full path together from what the kernel's side found. */
#pragma once

#include "base/cursor.h"
#include "record/sources/io/mounts.h"

struct path_parts {
	struct cursor given;  /* by a program, to go on from where `walked` begins */
	struct cursor walked; /* names that each end in NUL, from the innermost to the outermost */
	bool is_cut;	      /* the walk did not reach a root */
	uint32_t device;      /* if it is not 0, that root is of this file system */
};

/* Sets `path`. One longer than LONGEST_PATH loses its start, and has CUT_PATH_MARKER there. */
void path_join(const struct path_parts *parts, struct mounts *mounts, GString *path);
