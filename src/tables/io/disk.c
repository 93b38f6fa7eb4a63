#include "tables/actors.h"
#include "tables/io/io_table.h"

enum {
	SERVICE_TIME = EVENT_MAX_FIELDS
};

static int64_t is_inferred(const struct model *model, int64_t cause_age_ns)
{
	return cause_age_ns != 0;
}

static const struct column columns[] = {
	IO_TIME_COLUMN,
	IO_BYTES_COLUMN(TRANSFER_BYTES),
	IO_DURATION_COLUMN,
	{ "queue_ns", COLUMN_NS, TRANSFER_QUEUED, NULL, COLUMN_DETAIL },
	{ "service_ns", COLUMN_NS, SERVICE_TIME, NULL, COLUMN_DETAIL },
	{ "queue_depth", COLUMN_NUMBER, TRANSFER_DEPTH, NULL, COLUMN_DETAIL },
	IO_THREAD_COLUMNS,
	{ "inferred", COLUMN_BOOLEAN, TRANSFER_CAUSE_AGE, is_inferred },
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "disk", COLUMN_TEXT, TRANSFER_DISK },
	{ "offset", COLUMN_NUMBER, TRANSFER_OFFSET, if_applicable },
	IO_FILE_COLUMNS(TRANSFER_FILE),
	{ "file_offset", COLUMN_NUMBER, TRANSFER_FILE_OFFSET, if_applicable, COLUMN_DETAIL },
	{ "merged", COLUMN_BOOLEAN, TRANSFER_IS_MERGED, NULL, COLUMN_DETAIL },
	{ "error", COLUMN_KEYWORD, TRANSFER_OUTCOME, NULL, COLUMN_DETAIL },
	IO_STACK_COLUMNS,
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	AUTO(events) *events = io_events_read(table, EVENT_DISK_IO, range);
	struct actors *actors = model_actors(table->model);
	struct vector service_times = vector_new(events->count, true);

	for (size_t row = 0; row < events->count; row++) {
		int64_t duration_ns = events_get(events, row, IO_DURATION);
		int64_t queue_ns = CLAMP(events_get(events, row, TRANSFER_QUEUED), 0, duration_ns);
		/* By the time of a write-back, the tid may be another thread's. */
		int64_t cause_ns = events_get(events, row, EVENT_TIME) - CLAMP(events_get(events, row, TRANSFER_CAUSE_AGE), 0, INT64_MAX / 4);

		vector_set(&events->fields[TRANSFER_QUEUED], row, queue_ns);
		vector_set(&service_times, row, duration_ns - queue_ns);
		vector_set(&events->fields[IO_TID], row, actors_thread_at(actors, (uint32_t)events_get(events, row, IO_TID), cause_ns));
	}
	table_take_events(table, events);
	table->vectors[SERVICE_TIME] = service_times;
}

const struct table_type disk_table = { "disk", "a disk transfer", columns, fill, "DISK_IO" };
