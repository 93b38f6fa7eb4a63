#include "query/disk_load.h"

#include "base/sorted.h"
#include "query/breakdown.h"

enum {
	MOST_CELLS = 1 << 18
};

enum direction {
	READING,
	WRITING,
	NEITHER,
	DIRECTION_COUNT,
};

/* One disk in one step. */
struct cell {
	int64_t requests;
	int64_t bytes[DIRECTION_COUNT];
	int64_t busy_ns[DIRECTION_COUNT];
	int64_t most_depth;
	GArray *latencies;
};

struct grid {
	struct time_range range;
	int64_t step_ns;
	size_t step_count;
	size_t disk_count;
	struct cell *cells;
};

static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, 0 },
	{ "step_ns", COLUMN_NS, 1 },
	{ "disk", COLUMN_TEXT, 2 },
	{ "busy_percent", COLUMN_PERCENT, 3 },
	{ "read_percent", COLUMN_PERCENT, 4 },
	{ "write_percent", COLUMN_PERCENT, 5 },
	{ "count", COLUMN_NUMBER, 6 },
	{ "read_bytes", COLUMN_NUMBER, 7 },
	{ "written_bytes", COLUMN_NUMBER, 8 },
	{ "max_depth", COLUMN_NUMBER, 9 },
	{ "p50_ns", COLUMN_NS, 10 },
	{ "p90_ns", COLUMN_NS, 11 },
	{ "p99_ns", COLUMN_NS, 12 },
	{ "max_ns", COLUMN_NS, 13 },
	{ 0 },
};

static size_t step_at(const struct grid *grid, int64_t time_ns)
{
	return (size_t)((CLAMP(time_ns, grid->range.from_ns, grid->range.to_ns - 1) -
			 grid->range.from_ns) /
			grid->step_ns);
}

static struct time_range times_of(const struct grid *grid, size_t step)
{
	int64_t from_ns = grid->range.from_ns + (int64_t)step * grid->step_ns;

	return (struct time_range){ from_ns,
				    from_ns + MIN(grid->step_ns, grid->range.to_ns - from_ns) };
}

static void add_busy_time(struct grid *grid, size_t disk, enum direction direction,
			  struct time_range busy)
{
	for (size_t step = step_at(grid, busy.from_ns); step <= step_at(grid, busy.to_ns); step++) {
		struct time_range times = times_of(grid, step);

		grid->cells[step * grid->disk_count + disk].busy_ns[direction] +=
			MAX(MIN(busy.to_ns, times.to_ns) - MAX(busy.from_ns, times.from_ns), 0);
	}
}

static void add_transfers(struct grid *grid, const struct breakdown *disks)
{
	const struct table *table = disks->rows->table;
	const struct column *duration = table_column(table, "duration_ns");
	const struct column *busy = table_column(table, "busy_ns");
	const struct column *bytes = table_column(table, "bytes");
	const struct column *op = table_column(table, "op");
	const struct column *depth = table_column(table, "queue_depth");
	const struct column *merged = table_column(table, "merged");
	const struct column *error = table_column(table, "error");
	int64_t read = model_intern(table->model, "read");
	int64_t write = model_intern(table->model, "write");

	for (size_t i = 0; i < disks->rows->count; i++) {
		size_t row = disks->rows->indexes[i];
		int64_t latency_ns = table_get(table, row, duration);
		int64_t end_ns = table_get(table, row, disks->rows->time) + latency_ns;
		int64_t what = table_get(table, row, op);
		enum direction direction = what == read	   ? READING
					   : what == write ? WRITING
							   : NEITHER;
		struct cell *cell = &grid->cells[step_at(grid, end_ns) * grid->disk_count +
						 disks->group_of_row[i]];

		add_busy_time(grid, disks->group_of_row[i], direction,
			      (struct time_range){ end_ns - table_get(table, row, busy), end_ns });
		cell->bytes[direction] =
			sum_add(cell->bytes[direction], table_get(table, row, bytes));
		cell->most_depth = MAX(cell->most_depth, table_get(table, row, depth));
		if (table_get(table, row, merged))
			continue;
		cell->requests++;
		cell->latencies = cell->latencies ?: g_array_new(false, false, sizeof(int64_t));
		if (!table_get(table, row, error))
			g_array_append_val(cell->latencies, latency_ns);
	}
}

static int64_t percentile(const GArray *latencies, uint64_t percent)
{
	return latencies && latencies->len ? sorted_percentile(latencies, percent) : NO_VALUE;
}

static void append_cell(struct table *table, struct time_range times, int64_t disk,
			const struct cell *cell)
{
	g_autoptr(GArray) latencies = cell->latencies;
	const int64_t *busy_ns = cell->busy_ns;
	int64_t length_ns = times.to_ns - times.from_ns;

	if (latencies)
		g_array_sort(latencies, compare_by_start);
	table_append(table, times.from_ns, length_ns, disk,
		     share_of(busy_ns[READING] + busy_ns[WRITING] + busy_ns[NEITHER], length_ns),
		     share_of(busy_ns[READING], length_ns), share_of(busy_ns[WRITING], length_ns),
		     cell->requests, cell->bytes[READING], cell->bytes[WRITING], cell->most_depth,
		     percentile(latencies, 50), percentile(latencies, 90),
		     percentile(latencies, 99), percentile(latencies, 100));
}

struct rows *disk_load_measure(const struct rows *transfers, struct time_range range,
			       int64_t step_ns)
{
	AUTO(breakdown) *disks = breakdown_new(transfers, COLUMNS("disk", "disk_number"));
	struct table *table = table_new(transfers->table->model, columns);
	int64_t length_ns = range.to_ns - range.from_ns;
	struct grid grid = { range, .disk_count = disks->groups->count };

	if (!grid.disk_count || length_ns <= 0)
		return rows_adopt(table);
	grid.step_ns = MAX(step_ns, length_ns / MAX(MOST_CELLS / (int64_t)grid.disk_count, 1) + 1);
	grid.step_count = step_at(&grid, range.to_ns) + 1;
	g_autofree struct cell *cells = g_new0(struct cell, grid.step_count * grid.disk_count);

	grid.cells = cells;
	add_transfers(&grid, disks);
	rows_sort_by(disks->groups, table_column(disks->groups->table, "disk_number"));
	for (size_t step = 0; step < grid.step_count; step++)
		for (size_t disk = 0; disk < grid.disk_count; disk++)
			append_cell(table, times_of(&grid, step),
				    rows_number(disks->groups, disk, "disk"),
				    &cells[step * grid.disk_count + disks->groups->indexes[disk]]);
	return rows_adopt(table);
}
