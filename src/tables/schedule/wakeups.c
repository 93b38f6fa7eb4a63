#include "tables/catalog.h"
#include "tables/columns.h"

static int64_t is_by_interrupt(const struct model *model, int64_t source)
{
	return source != SOURCE_THREAD;
}

/* The vectors are the event's fields, with actors in place of the two tids. */
static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, EVENT_TIME },
	{ "cpu", COLUMN_NUMBER, WAKE_CPU },
	ACTOR_COLUMNS(WAKE_TID),
	WAKER_COLUMNS(WAKE_WAKER_TID, WAKE_STACK),
	{ "waker_stack_end", COLUMN_KEYWORD, WAKE_STACK, stack_end, COLUMN_DETAIL },
	{ "by_interrupt", COLUMN_BOOLEAN, WAKE_SOURCE, is_by_interrupt, COLUMN_DETAIL },
	{ "stack_id", COLUMN_NUMBER, WAKE_STACK, NULL, COLUMN_INTERNAL },
	{ "stack_actor", COLUMN_NUMBER, WAKE_WAKER_TID, NULL, COLUMN_INTERNAL },
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	AUTO(events) *events = trace_read(table->model->trace, EVENT_WAKE, range);

	for (size_t row = 0; row < events->count; row++)
		vector_set(&events->fields[WAKE_WAKER_TID], row,
			   resolve_waker(table->model, events, row));
	resolve_actors(table->model, &events->fields[EVENT_TIME], &events->fields[WAKE_TID],
		       events->count);
	resolve_stacks(table->model, &events->fields[WAKE_STACK], events->count);
	table_take_events(table, events);
	table->has_margins = true;
}

const struct table_type wakeups_table = { "wakeups", "a thread being made ready", columns, fill,
					  "DISPATCHER" };
