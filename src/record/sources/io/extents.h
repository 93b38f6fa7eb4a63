/*
 * Ranges of bytes that wait to be moved, each with its cause: dirty pages of files, or bios in a
 * disk's queue.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "record/holdings.h"

struct extent {
	uint64_t space; /* what `start` counts in */
	uint64_t start;
	int64_t bytes;
	int64_t time_ns;
	int64_t file_offset; /* or NO_OFFSET */
	int64_t cause_ns; /* when its thread did what makes it responsible, if that is inferred */
	uint32_t file;	  /* a string of the trace */
	uint32_t pid;
	uint32_t tid; /* 0 if its cause is not known */
	uint32_t stack;
	uint16_t cpu;
	bool is_recorders;
};

/* `from` and `to` count from its start. */
struct extent extent_part(struct extent extent, int64_t from, int64_t to);

/* Whether `next` has the same cause, and goes on in the same file. */
bool extent_continues(const struct extent *last, const struct extent *next);

struct extents;

/* One that is not taken within `lifetime_ns` is forgotten, as are the oldest of too many. */
struct extents *extents_new(int64_t lifetime_ns);
void extents_free(struct extents *extents);

void extents_add(struct extents *extents, const struct extent *extent);

/* The same, but it displaces any that it overlaps, and may be joined to the one before it. */
void extents_replace(struct extents *extents, const struct extent *extent);

/* Removes and returns the start of a range, as far as that is of one extent, or of none. */
struct extent extents_take(struct extents *extents, uint64_t space, uint64_t start, int64_t bytes);

/* Removes those for which the test is true. */
void extents_remove_if(struct extents *extents,
		       bool (*test)(const struct extent *extent, void *context), void *context);

void extent_hold(const struct extent *extent, struct holdings *holdings);
void extents_hold(const struct extents *extents, struct holdings *holdings);
