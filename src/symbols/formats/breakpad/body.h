/* The line records and INLINE records that follow one FUNC. */
#pragma once

#include "base/cursor.h"

#define BREAKPAD_NO_FILE UINT64_MAX

/* A stretch of code that comes from one line, or from one inlined call. */
struct breakpad_range {
	uint64_t key; /* the depth in the upper half, and the offset from the function's start */
	uint64_t size;
	uint64_t file; /* of the line or the call. The older INLINE records have none. */
	uint64_t origin;
	uint32_t line;
};

struct breakpad_body {
	GArray *lines;
	GArray *calls;
	uint64_t file; /* where the function's own code is */
	bool is_damaged;
};

/* Reads `in` as far as the next function. */
struct breakpad_body *breakpad_body_read(struct cursor in, uint64_t function_start);
void breakpad_body_free(struct breakpad_body *body);

/* Lines are at depth 0, as are the calls that the function itself makes. NULL if none is there. */
const struct breakpad_range *breakpad_range_at(GArray *ranges, uint32_t depth, uint64_t offset);
