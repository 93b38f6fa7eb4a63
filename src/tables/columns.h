/* The columns that several tables share, and what they are derived by. */
#pragma once

#include "tables/table.h"

/* Each takes an index in the model's actors. */
int64_t actor_process(const struct model *model, int64_t actor);
int64_t actor_pid(const struct model *model, int64_t actor);
int64_t actor_thread(const struct model *model, int64_t actor);
int64_t actor_tid(const struct model *model, int64_t actor);
int64_t actor_process_start(const struct model *model, int64_t actor);
int64_t actor_last_name(const struct model *model, int64_t index);
int64_t waker_has_signalled(const struct model *model, int64_t actor);
int64_t waker_pid(const struct model *model, int64_t actor);
int64_t waker_tid(const struct model *model, int64_t actor);

/* Each takes a stack of the model's code. */
int64_t stack_path(const struct model *model, int64_t stack);
int64_t stack_end(const struct model *model, int64_t stack);
int64_t stack_root(const struct model *model, int64_t stack);
int64_t stack_outermost_module(const struct model *model, int64_t stack);
int64_t stack_guessed_module(const struct model *model, int64_t stack);
int64_t stack_leaf_function_id(const struct model *model, int64_t stack);
int64_t stack_leaf_module(const struct model *model, int64_t stack);
int64_t stack_leaf_function(const struct model *model, int64_t stack);

#define NO_CPU UINT32_MAX

int64_t optional_cpu(const struct model *model, int64_t cpu);

/* clang-format off */
#define ACTOR_COLUMNS(vector)                                                                      \
	{ "process", COLUMN_TEXT, vector, actor_process },                                         \
	{ "pid", COLUMN_NUMBER, vector, actor_pid },                                               \
	{ "thread", COLUMN_TEXT, vector, actor_thread },                                           \
	{ "tid", COLUMN_NUMBER, vector, actor_tid },                                               \
	{ "process_start_ns", COLUMN_NS, vector, actor_process_start, COLUMN_DETAIL }

#define STACK_COLUMNS(vector)                                                                      \
	{ "stack_end", COLUMN_KEYWORD, vector, stack_end },                                        \
	STACK_PATH_COLUMNS(vector)

#define STACK_PATH_COLUMNS(vector)                                                                 \
	{ "stack", COLUMN_STACK, vector, stack_path, COLUMN_DETAIL },                              \
	{ "stack_id", COLUMN_NUMBER, vector, NULL, COLUMN_INTERNAL },                              \
	{ "stack_root", COLUMN_NUMBER, vector, stack_root, COLUMN_INTERNAL },                      \
	{ "guessed_module", COLUMN_NUMBER, vector, stack_guessed_module, COLUMN_INTERNAL },        \
	{ "outermost_module", COLUMN_NUMBER, vector, stack_outermost_module, COLUMN_INTERNAL }

#define WAKER_COLUMNS(actor_vector, stack_vector)                                                  \
	{ "waker", COLUMN_TEXT, actor_vector, actor_thread },                                      \
	{ "waker_process", COLUMN_TEXT, actor_vector, actor_process, COLUMN_DETAIL },              \
	{ "waker_pid", COLUMN_NUMBER, actor_vector, waker_pid, COLUMN_DETAIL },                    \
	{ "waker_tid", COLUMN_NUMBER, actor_vector, waker_tid, COLUMN_DETAIL },                    \
	{ "by_signal", COLUMN_BOOLEAN, actor_vector, waker_has_signalled, COLUMN_DETAIL },         \
	{ "waker_stack", COLUMN_STACK, stack_vector, stack_path, COLUMN_DETAIL }

/* Read from the first four vectors, which LIFETIME_VALUES() fills. */
#define LIFETIME_COLUMNS                                                                           \
	{ "time_ns", COLUMN_NS, 0 },                                                               \
	{ "duration_ns", COLUMN_NS, 1, NULL, COLUMN_MEASURE },                                     \
	{ "existed", COLUMN_BOOLEAN, 2, NULL, COLUMN_DETAIL },                                     \
	{ "ended", COLUMN_BOOLEAN, 3, NULL, COLUMN_DETAIL }
/* clang-format on */

enum {
	LIFETIME_VECTOR_COUNT = 4
};

/* The part of a lifetime that the trace covers. */
#define LIFETIME_VALUES(model, start_ns, end_ns)                                                   \
	MAX(start_ns, 0), lifetime_duration(model, start_ns, end_ns), (start_ns) < 0,              \
		(end_ns) != STILL_RUNNING

int64_t lifetime_duration(const struct model *model, int64_t start_ns, int64_t end_ns);

/* Makes the column `thread` give the last name that each had in its program. */
void name_threads_by_last_name(struct table *table);

/* Turns a vector of tids into one of actors, in place. */
void resolve_actors(struct model *model, const struct vector *times, const struct vector *tids,
		    size_t count);

/* The actor that is the waker in a row of wake events. */
uint32_t resolve_waker(struct model *model, const struct events *wakes, size_t row);

/* Turns a field's ids in the trace into ids in the model's pool, in place. */
void resolve_strings(struct model *model, const struct events *events, unsigned field);

/* Makes sure that each id in a vector of stacks is one of the model's code. */
void resolve_stacks(struct model *model, const struct vector *stacks, size_t count);
