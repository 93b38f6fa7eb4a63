/* Walks a snapshot into a stack of the trace. The stack's bytes go no further. */
#pragma once

#include "record/naming/namer.h"
#include "record/processes/process.h"
#include "record/sources/records.h"
#include "unwind/unwinder.h"

struct user_stacks;

struct user_stacks *user_stacks_new(struct trace_writer *writer, struct namer *namer);
void user_stacks_free(struct user_stacks *stacks);

/* Whose stack it is, and when. */
struct stack_owner {
	struct process *process; /* may be NULL */
	const struct event_record *event;
};

struct user_walk {
	enum unwind_end end;
	size_t count;
	bool has_jit_code; /* whose frames can change their names while nothing else changes */
};

/* The frames are kept until the next walk, for user_stacks_write(). */
struct user_walk user_stacks_walk(struct user_stacks *stacks, struct stack_owner owner,
				  const struct snapshot *snapshot);

/* Drops from the last walk the frames inside the one that has this return address, if one has. */
void user_stacks_start_at(struct user_stacks *stacks, struct user_walk *walk, uint64_t address);

/* Returns `root` with the frames of the last walk added. */
uint32_t user_stacks_write(struct user_stacks *stacks, struct stack_owner owner,
			   enum stack_root root, struct user_walk walk);

/* With no stack to walk, there is still the instruction that the thread was at. */
uint32_t user_stacks_write_address(struct user_stacks *stacks, struct stack_owner owner,
				   enum stack_root root, uint64_t address);

void user_stacks_forget(struct user_stacks *stacks, const struct definition_set *kept);
