/* What the tables of calls, transfers and faults share. Their vectors are their events' fields. */
#pragma once

#include "tables/catalog.h"
#include "tables/columns.h"

/* clang-format off */
#define IO_TIME_COLUMN { "time_ns", COLUMN_NS, EVENT_TIME }
#define IO_DURATION_COLUMN { "duration_ns", COLUMN_NS, IO_DURATION, NULL, COLUMN_MEASURE }
#define IO_BYTES_COLUMN(vector) { "bytes", COLUMN_NUMBER, vector, NULL, COLUMN_MEASURE }

#define IO_THREAD_COLUMNS                                                                          \
	{ "cpu", COLUMN_NUMBER, IO_CPU, NULL, COLUMN_DETAIL },                                     \
	{ "process", COLUMN_TEXT, IO_TID, actor_process },                                         \
	{ "pid", COLUMN_NUMBER, IO_TID, actor_pid },                                               \
	{ "thread", COLUMN_TEXT, IO_TID, actor_thread, COLUMN_DETAIL },                            \
	{ "tid", COLUMN_NUMBER, IO_TID, actor_tid, COLUMN_DETAIL },                                \
	{ "process_start_ns", COLUMN_NS, IO_TID, actor_process_start, COLUMN_DETAIL }

#define IO_FILE_COLUMNS(vector)                                                                    \
	{ "file", COLUMN_TEXT, vector },                                                           \
	{ "path_cut", COLUMN_BOOLEAN, vector, path_is_cut, COLUMN_DETAIL }

#define IO_STACK_COLUMNS                                                                           \
	{ "stack_end", COLUMN_KEYWORD, IO_STACK, stack_end, COLUMN_DETAIL },                       \
	STACK_PATH_COLUMNS(IO_STACK)
/* clang-format on */

int64_t path_is_cut(const struct model *model, int64_t path);

/* NO_VALUE for NOT_APPLICABLE. */
int64_t if_applicable(const struct model *model, int64_t value);

/*
 * The events of one kind that may reach into `range`, with their text and stacks resolved, and
 * their measures within bounds. The tids are still to be turned into actors.
 */
struct events *io_events_read(struct table *table, enum event_kind kind, struct time_range range);

/* The same, made the table's vectors, with actors. */
void io_table_fill(struct table *table, enum event_kind kind, struct time_range range);
