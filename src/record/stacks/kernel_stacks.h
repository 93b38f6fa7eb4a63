/* The kernel's part of the stacks of events, and the recipes that remember it. */
#pragma once

#include "record/sources/record.h"
#include "record/stacks/kernel_frames.h"
#include "record/stacks/recipes.h"

struct kernel_stacks;

/* Borrows all three. `book` may be NULL. */
struct kernel_stacks *kernel_stacks_new(struct trace_writer *writer, struct kernel_frames *frames,
					struct recipe_book *book);
void kernel_stacks_free(struct kernel_stacks *stacks);

/* Returns `stack` with the frames that `record` captured, and remembers them if it can. */
uint32_t kernel_stacks_push_captured(struct kernel_stacks *stacks, uint32_t stack,
				     const struct record *record);

/* The same for the result of a recipe. */
uint32_t kernel_stacks_push_remembered(struct kernel_stacks *stacks, uint32_t stack,
				       uint32_t result);

/* Of the stacks of the trace. */
void kernel_stacks_forget(struct kernel_stacks *stacks);
