/* Walks a snapshot's stack. It needs no privilege, and reads no memory but the snapshot's. */
#pragma once

#include "unwind/rules.h"
#include "unwind/snapshot.h"

/* What is mapped at an address. */
struct code_place {
	void *owner; /* the caller's handle on the mapping; NULL if nothing is there */
	struct unwind_rules *rules; /* NULL for code that is in no readable file */
	uint64_t address;	    /* as those rules count it */
};

struct code_map {
	struct code_place (*find)(void *context, uint64_t address);
	void *context;
};

struct unwound_frame {
	void *owner;
	uint64_t address;
	bool is_return; /* the frame's code is the call before `address` */
	/*
	 * Its file has no rule for it. If it keeps no frame pointer either, its callers are
	 * skipped.
	 */
	bool is_guessed;
};

enum unwind_end {
	UNWIND_WHOLE,
	UNWIND_NO_RULE,	     /* nothing leads on from the last frame */
	UNWIND_OUT_OF_STACK, /* the next return address is not in the snapshot */
	UNWIND_TOO_DEEP,
};

/* Fills `frames`, innermost first, with at least one frame and at most `capacity`. */
enum unwind_end unwind_stack(const struct snapshot *snapshot, const struct code_map *code,
			     struct unwound_frame *frames, size_t capacity, size_t *count);
