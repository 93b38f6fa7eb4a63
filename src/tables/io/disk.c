#include "base/sorted.h"
#include "tables/actors.h"
#include "tables/io/io_table.h"

enum {
	SERVICE_TIME = EVENT_MAX_FIELDS,
	BUSY_TIME,
	DISK_NUMBER,
};

/* A request while the disk had it. */
struct service {
	int64_t disk;
	int64_t end_ns;
	int64_t issued_ns;
	size_t row;
};

static int64_t is_inferred(const struct model *model, int64_t cause_age_ns)
{
	return cause_age_ns != 0;
}

static const struct column columns[] = {
	IO_TIME_COLUMN,
	IO_BYTES_COLUMN(TRANSFER_BYTES),
	IO_DURATION_COLUMN,
	{ "busy_ns", COLUMN_NS, BUSY_TIME, NULL, COLUMN_MEASURE },
	{ "queue_ns", COLUMN_NS, TRANSFER_QUEUED, NULL, COLUMN_DETAIL },
	{ "service_ns", COLUMN_NS, SERVICE_TIME, NULL, COLUMN_DETAIL },
	{ "queue_depth", COLUMN_NUMBER, TRANSFER_DEPTH, NULL, COLUMN_DETAIL },
	IO_THREAD_COLUMNS,
	{ "inferred", COLUMN_BOOLEAN, TRANSFER_CAUSE_AGE, is_inferred },
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "disk", COLUMN_TEXT, TRANSFER_DISK },
	{ "disk_number", COLUMN_NUMBER, DISK_NUMBER, NULL, COLUMN_INTERNAL },
	{ "offset", COLUMN_NUMBER, TRANSFER_OFFSET, if_applicable },
	IO_FILE_COLUMNS(TRANSFER_FILE),
	{ "file_offset", COLUMN_NUMBER, TRANSFER_FILE_OFFSET, if_applicable, COLUMN_DETAIL },
	{ "merged", COLUMN_BOOLEAN, TRANSFER_IS_MERGED, NULL, COLUMN_DETAIL },
	{ "error", COLUMN_KEYWORD, TRANSFER_OUTCOME, NULL, COLUMN_DETAIL },
	IO_STACK_COLUMNS,
	{ 0 },
};

static int compare_services(const void *a_pointer, const void *b_pointer)
{
	const struct service *a = a_pointer;
	const struct service *b = b_pointer;

	return COMPARE(a->disk, b->disk) ?: COMPARE(a->end_ns, b->end_ns);
}

/* Each moment at which a disk has any request belongs to the next one to complete. */
static void share_busy_time(struct table *table, GArray *services)
{
	const struct service *all = (const struct service *)services->data;
	int64_t busy_since_ns = INT64_MAX;

	table->vectors[BUSY_TIME] = vector_new(table->row_count, true);
	g_array_sort(services, compare_services);
	for (size_t i = services->len; i-- > 0;) {
		bool is_first = i == 0 || all[i - 1].disk != all[i].disk;

		busy_since_ns = MIN(busy_since_ns, all[i].issued_ns);
		vector_set(&table->vectors[BUSY_TIME], all[i].row,
			   all[i].end_ns - (is_first ? busy_since_ns
						     : MAX(busy_since_ns, all[i - 1].end_ns)));
		busy_since_ns = is_first ? INT64_MAX : busy_since_ns;
	}
}

/* In the order in which `info` lists them, and then as others turn up. */
static void number_disks(struct table *table)
{
	AUTO(events) *listed = trace_read(table->model->trace, EVENT_DISK_DEVICE, ALL_TIME);
	AUTO_ID_MAP numbers = { 0 };

	table->vectors[DISK_NUMBER] = vector_new(table->row_count, false);
	for (size_t i = 0; i < listed->count + table->row_count; i++) {
		bool is_listed = i < listed->count;
		uint64_t name = is_listed ? model_string(table->model, listed, i, DISK_NAME)
					  : (uint64_t)vector_get(&table->vectors[TRANSFER_DISK],
								 i - listed->count);

		if (!id_map_get(&numbers, name, 0))
			id_map_put(&numbers, name, 0, (uint32_t)numbers.count + 1);
		if (!is_listed)
			vector_set(&table->vectors[DISK_NUMBER], i - listed->count,
				   id_map_get(&numbers, name, 0) - 1);
	}
}

static void fill(struct table *table, struct time_range range)
{
	AUTO(events) *events = io_events_read(table, EVENT_DISK_IO, ALL_TIME);
	g_autoptr(GArray) services = g_array_new(false, false, sizeof(struct service));
	struct actors *actors = model_actors(table->model);
	struct vector service_times = vector_new(events->count, true);

	for (size_t row = 0; row < events->count; row++) {
		int64_t time_ns = events_get(events, row, EVENT_TIME);
		int64_t duration_ns = events_get(events, row, IO_DURATION);
		int64_t queue_ns = CLAMP(events_get(events, row, TRANSFER_QUEUED), 0, duration_ns);
		/* By the time of a write-back, the tid may be another thread's. */
		int64_t cause_ns = time_ns - CLAMP(events_get(events, row, TRANSFER_CAUSE_AGE), 0,
						   INT64_MAX / 4);

		struct service service = { events_get(events, row, TRANSFER_DISK),
					   time_ns + duration_ns, time_ns + queue_ns, row };

		if (!events_get(events, row, TRANSFER_IS_MERGED))
			g_array_append_val(services, service);
		vector_set(&events->fields[TRANSFER_QUEUED], row, queue_ns);
		vector_set(&service_times, row, duration_ns - queue_ns);
		vector_set(&events->fields[IO_TID], row,
			   actors_thread_at(actors, (uint32_t)events_get(events, row, IO_TID),
					    cause_ns));
	}
	table_take_events(table, events);
	table->vectors[SERVICE_TIME] = service_times;
	share_busy_time(table, services);
	number_disks(table);
}

const struct table_type disk_table = { "disk", "a disk transfer", columns, fill, "DISK_IO" };
