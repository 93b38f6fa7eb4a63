#include <inttypes.h>

#include "query/filter.h"
#include "query/group.h"
#include "report/description.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"
#include "trace/pauses.h"

enum {

	MOST_STEPS = 1000000
};

static void write_utilisation(const struct action_request *request, struct time_range range)
{
	AUTO(rows) *samples = query_range(request->model, &samples_table, range);
	int64_t step_ns = MAX(request->step_ns, (range.to_ns - range.from_ns) / MOST_STEPS);
	struct grouping grouping = {
		.keys = { samples->time, table_column(samples->table, "cpu") },
		.key_count = 2,
		.time_step_ns = step_ns,
		.time_origin_ns = range.from_ns,
	};

	error_free(rows_keep_where(samples, "tid!=0"));
	AUTO(rows) *busy = rows_group(samples, &grouping);
	size_t cpu_count = layout_cpu_count(request->model, busy);
	g_autoptr(GArray) pauses = trace_list_pauses(request->model->trace);
	size_t row = 0;

	rows_sort_by_time(busy);
	layout_step_heading(request->out, cpu_count);
	for (int64_t from_ns = range.from_ns; from_ns < range.to_ns; from_ns += step_ns) {
		int64_t to_ns = MIN(from_ns + step_ns, range.to_ns);
		g_autofree double *percents = g_new0(double, cpu_count + 1);

		for (; row < busy->count && rows_number(busy, row, "time_ns") == from_ns; row++)
			percents[MIN((size_t)rows_number(busy, row, "cpu"), cpu_count)] =
				percent_of((double)rows_number(busy, row, "weight_ns"),
					   (double)(to_ns - from_ns -
						    stretches_within(
							    pauses, (struct time_range){ from_ns,
											 to_ns })));
		fprintf(request->out, "\n%10" PRId64 ", %10" PRId64, layout_us(from_ns),
			layout_us(to_ns));
		for (size_t cpu = 0; cpu < cpu_count; cpu++)
			fprintf(request->out, ", %6.2f", MIN(percents[cpu], 100));
	}
	fputc('\n', request->out);
}

static void write_detail(const struct action_request *request, struct time_range range,
			 const struct description *description)
{
	AUTO(rows) *samples = query_range(request->model, &samples_table, range);
	AUTO(rows) *groups = rows_group_by(samples, "process", "pid", "process_start_ns", "module",
					   request->has_symbols ? "function" : NULL);
	double available_ns =
		(double)(range.to_ns - range.from_ns - query_paused_ns(request->model, range)) *
		(double)description_number(description->machine, "cpus");

	fprintf(request->out, "%23s, %10s, %8s, %16s%s\n", PROCESS_HEADING, "Weight", "Usage %",
		"Module Name", request->has_symbols ? "!Function Name" : "");
	for (size_t row = 0; row < groups->count; row++) {
		int64_t weight_ns = rows_number(groups, row, "weight_ns");
		const char *module = rows_text(groups, row, "module");

		layout_process(request->out, groups, row);
		fprintf(request->out, ", %10" PRId64 ", %8.2f, ", layout_us(weight_ns),
			percent_of((double)weight_ns, available_ns));
		if (request->has_symbols)
			layout_function(request->out, module, rows_text(groups, row, "function"));
		else
			layout_text(request->out, 16, module);
		fputc('\n', request->out);
	}
}

static void write_interval(FILE *out, int64_t from_ns, int64_t to_ns, int64_t interval_ns)
{
	if (interval_ns > 0)
		fprintf(out, "%10" PRId64 ", %10" PRId64 ", %10" PRId64 ", %10.2f\n",
			layout_us(from_ns), layout_us(to_ns), layout_us(interval_ns),
			(double)NS_PER_S / (double)interval_ns);
}

/* A sample's weight is the interval that held when it was taken. */
static void write_frequency(const struct action_request *request, struct time_range range,
			    const struct description *description)
{
	AUTO(rows) *samples = query_range(request->model, &samples_table, range);
	const struct column *weights = table_column(samples->table, "weight_ns");
	int64_t interval_ns = description_number(description->session, "interval_ns");

	fprintf(request->out, "%10s, %10s, %10s, %10s\n", "StartTime", "EndTime", "Interval",
		"Frequency");
	rows_sort_by_time(samples);
	for (size_t row = 0; row < samples->count; row++) {
		int64_t weight_ns = rows_get(samples, row, weights);

		if (row && weight_ns != interval_ns) {
			write_interval(request->out, range.from_ns,
				       rows_get(samples, row, samples->time), interval_ns);
			range.from_ns = rows_get(samples, row, samples->time);
		}
		interval_ns = weight_ns;
	}
	write_interval(request->out, range.from_ns, range.to_ns, interval_ns);
}

void action_profile(const struct action_request *request)
{
	AUTO(description) *description = description_load(request->model);
	struct time_range range = query_covered(request->model, request->range);

	if ((request->switches & SWITCH_UTIL) ||
	    !(request->switches & (SWITCH_DETAIL | SWITCH_FREQ)))
		write_utilisation(request, range);
	if (request->switches & SWITCH_DETAIL)
		write_detail(request, range, description);
	if (request->switches & SWITCH_FREQ)
		write_frequency(request, range, description);
}
