/* Turns a sample's registers and stack bytes into a stack of the trace. The bytes go no further. */
#pragma once

#include "record/naming/namer.h"
#include "record/processes/process.h"
#include "record/sources/records.h"

struct stacks;

struct stacks *stacks_new(struct trace_writer *writer, struct namer *namer);
void stacks_free(struct stacks *stacks);

/* From now on no user stack is walked, and each counts as lost. */
void stacks_hurry(struct stacks *stacks);

/*
 * `size` includes the bytes after `sample`, and `process` may be NULL. Sets `needs_more_stack`
 * if the walk ran off a copy whose size was only a guess.
 */
uint32_t stacks_write(struct stacks *stacks, struct process *process,
		      const struct sample_record *sample, size_t size, bool *needs_more_stack);
