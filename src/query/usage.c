#include "query/usage.h"

#include "trace/pauses.h"

enum {
	MOST_CELLS = 1 << 22
};

struct time_range usage_step(const struct usage *usage, size_t step)
{
	int64_t from_ns = usage->range.from_ns + (int64_t)step * usage->step_ns;

	return (struct time_range){ from_ns, MIN(from_ns + usage->step_ns, usage->range.to_ns) };
}

double usage_percent(const struct usage *usage, size_t step, size_t cpu)
{
	struct time_range times = usage_step(usage, step);

	return percent_of(
		(double)usage->used_ns[step * usage->cpu_count + cpu],
		(double)(times.to_ns - times.from_ns - stretches_within(usage->pauses, times)));
}

static void add_span(struct usage *usage, size_t cpu, int64_t from_ns, int64_t to_ns)
{
	from_ns = MAX(from_ns, usage->range.from_ns);
	to_ns = MIN(to_ns, usage->range.to_ns);
	while (from_ns < to_ns) {
		size_t step = (size_t)((from_ns - usage->range.from_ns) / usage->step_ns);
		int64_t end_ns = MIN(to_ns, usage_step(usage, step).to_ns);
		int64_t *used_ns = &usage->used_ns[step * usage->cpu_count + cpu];

		*used_ns = sum_add(*used_ns, end_ns - from_ns);
		from_ns = end_ns;
	}
}

struct usage *usage_measure(const struct rows *rows, struct time_range range, int64_t step_ns,
			    size_t cpu_count)
{
	struct usage *usage = g_new(struct usage, 1);
	const struct column *cpus = table_column(rows->table, "cpu");
	int64_t length_ns = range.to_ns - range.from_ns;

	step_ns = MAX(step_ns, length_ns / (MOST_CELLS / (int64_t)MAX(cpu_count, 1)) + 1);
	*usage = (struct usage){ range, step_ns, (size_t)((length_ns + step_ns - 1) / step_ns),
				 cpu_count };
	usage->pauses = trace_list_pauses(rows->table->model->trace);
	usage->used_ns = g_new0(int64_t, usage->step_count * cpu_count + 1);
	for (size_t row = 0; row < rows->count; row++) {
		int64_t from_ns = rows_get(rows, row, rows->time);
		size_t cpu = (size_t)rows_get(rows, row, cpus);

		if (cpu < cpu_count)
			add_span(usage, cpu, from_ns, from_ns + rows_duration(rows, row));
	}
	return usage;
}

void usage_free(struct usage *usage)
{
	g_free(usage->used_ns);
	g_array_unref(usage->pauses);
	g_free(usage);
}
