#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/columns.h"

#define MACHINE_NAME "(machine)"

static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, 0 },
	{ "process", COLUMN_TEXT, 1 },
	{ "pid", COLUMN_NUMBER, 2 },
	{ "process_start_ns", COLUMN_NS, 3, NULL, COLUMN_DETAIL },
	{ "name", COLUMN_KEYWORD, 4 },
	{ "value", COLUMN_NUMBER, 5 },
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	struct model *model = table->model;
	AUTO(events) *events = trace_read(model->trace, EVENT_COUNTER, range);
	const struct actors *actors = model_actors(model);
	int64_t machine = model_intern(model, MACHINE_NAME);

	for (size_t row = 0; row < events->count; row++) {
		int64_t time_ns = events_get(events, row, EVENT_TIME);
		uint32_t pid = (uint32_t)events_get(events, row, COUNTER_PID);
		const struct program_run *run =
			actors_run(actors, actors_run_at(actors, pid, time_ns));

		table_append(table, time_ns, pid ? run->name : machine, pid ?: NO_VALUE,
			     pid ? run->process_start_ns : NO_VALUE,
			     model_string(model, events, row, COUNTER_NAME),
			     MAX(events_get(events, row, COUNTER_VALUE), 0));
	}
}

const struct table_type counters_table = {
	"counters", "a new value of a counter of the machine or of a process", columns, fill,
	"MEMINFO, MEMINFO_WS or PERF_COUNTER"
};
