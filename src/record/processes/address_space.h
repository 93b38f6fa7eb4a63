/* The code that one process has mapped. Each change to it goes into the trace. */
#pragma once

#include "record/processes/modules.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	struct module *module;	 /* NULL for a JIT compiler's code, which the trace does not list */
	uint64_t module_address; /* of `start` */
	bool is_deleted;
};

struct address_space;

/* Starts as a copy of `parent`, unless that is NULL. */
struct address_space *address_space_new(struct trace_writer *writer, uint32_t pid, int64_t time_ns,
					const struct address_space *parent);

/* Writes nothing: an exec or an exit ends all of a process's mappings. */
void address_space_free(struct address_space *space);

/*
 * Writes the mappings that were copied from the parent. That is put off because most children
 * exec at once, and never use them.
 */
void address_space_publish(struct address_space *space);

/* Replaces whatever was at those addresses. */
void address_space_map(struct address_space *space, struct mapping mapping, int64_t time_ns);

/* Ends the mappings that are not in `listing`, an ordered array of struct mapped_code. */
void address_space_keep_listed(struct address_space *space, GArray *listing, int64_t time_ns);

/*
 * Ends the last binary's mapping that lies wholly in a range. Returns its start, or 0 if none does.
 */
uint64_t address_space_unmap_last(struct address_space *space, uint64_t start, uint64_t end,
				  int64_t time_ns);

/* Names one state of the code. A forked child shares its parent's until either changes. */
uint64_t address_space_version(const struct address_space *space);

/* Valid until the next change. NULL if no code is there. */
struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* The same by its place; NULL past the last. */
struct mapping *address_space_at(const struct address_space *space, size_t index);
