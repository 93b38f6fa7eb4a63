/* Turns what came with an event, copies or the ids of recipes, into one stack of the trace. */
#pragma once

#include "record/naming/namer.h"
#include "record/processes/processes.h"
#include "record/sources/probes.h"
#include "record/stacks/kernel_frames.h"
#include "record/stacks/user_stacks.h"

struct stacks;

/* Borrows all that it is given. */
struct stacks *stacks_new(struct trace_writer *writer, struct namer *namer,
			  struct kernel_frames *kernel, struct probes *probes);
void stacks_free(struct stacks *stacks);

/* From now on no user stack is walked, and each counts as lost. */
void stacks_hurry(struct stacks *stacks);

/* `process` may be NULL. */
uint32_t stacks_write(struct stacks *stacks, struct process *process, const struct record *record);

/*
 * A stack that a program copied itself, without the frames inside the return address `caller`. With
 * `is_short`, the stack may go on above the copy.
 */
uint32_t stacks_write_snapshot(struct stacks *stacks, struct stack_owner owner,
			       const struct snapshot *snapshot, bool is_short, uint64_t caller);

/* Writes how often stacks were remembered since the last call. */
void stacks_write_hit_counts(struct stacks *stacks, int64_t now_ns);

void stacks_forget(struct stacks *stacks, const struct definition_set *kept);
