/* The stacks at which a process, a thread or a mapping began and ended. */
#pragma once

#include "tables/columns.h"
#include "trace/timeline.h"

/* A stack belongs to the actor that caused the change, as a parent causes a birth. */
struct edges {
	uint32_t stacks[2]; /* the start's, and the end's */
	uint32_t actors[2];
};

/* clang-format off */
#define EDGE_COLUMNS(first)                                                                        \
	{ "stack", COLUMN_STACK, first, stack_path, COLUMN_DETAIL },                               \
	{ "end_stack", COLUMN_STACK, (first) + 1, stack_path, COLUMN_DETAIL },                     \
	{ "stack_id", COLUMN_NUMBER, first, NULL, COLUMN_INTERNAL },                               \
	{ "end_stack_id", COLUMN_NUMBER, (first) + 1, NULL, COLUMN_INTERNAL },                     \
	{ "stack_actor", COLUMN_NUMBER, (first) + 2, NULL, COLUMN_INTERNAL },                      \
	{ "end_stack_actor", COLUMN_NUMBER, (first) + 3, NULL, COLUMN_INTERNAL }
/* clang-format on */

#define EDGE_VALUES(edges)                                                                         \
	(edges)->stacks[0], (edges)->stacks[1], (edges)->actors[0], (edges)->actors[1]

/* `moment` is a lifetime_stack event. */
void edges_note(struct edges *edges, struct model *model, const struct moment *moment, bool is_end);

struct edge_stacks;

/* For processes or for threads. */
struct edge_stacks *edge_stacks_load(struct model *model, enum lifetime_edge start,
				     enum lifetime_edge end);
void edge_stacks_free(struct edge_stacks *stacks);
DEFINE_AUTO(edge_stacks)

/* `subject` is an actor's `run` or its `life`. */
const struct edges *edge_stacks_of(const struct edge_stacks *stacks, uint32_t subject);
