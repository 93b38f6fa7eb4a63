#include "tables/catalog.h"

static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, 0 },
	{ "cpu", COLUMN_NUMBER, 1 },
	{ "kind", COLUMN_KEYWORD, 2 },
	{ "lost", COLUMN_NUMBER, 3, NULL, COLUMN_MEASURE },
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	static const char *const names[LOSS_KIND_COUNT] = {
		[LOSS_EVENTS] = "events",
		[LOSS_STACKS] = "stacks",
		[LOSS_LIFETIMES] = "lifetimes",
		[LOSS_OVERSIZED] = "oversized",
	};
	AUTO(events) *events = trace_read(table->model->trace, EVENT_LOSS, range);

	for (size_t row = 0; row < events->count; row++) {
		int64_t kind = events_get(events, row, LOSS_KIND);

		table_append(table, events_get(events, row, EVENT_TIME),
			     events_get(events, row, LOSS_CPU),
			     model_intern(table->model,
					  names[kind < LOSS_KIND_COUNT ? kind : LOSS_EVENTS]),
			     events_get(events, row, LOSS_COUNT));
	}
}

const struct table_type losses_table = { "losses",
					 "what one CPU's recording lost in the half second before",
					 columns, fill };
