#include <inttypes.h>

#include "query/breakdown.h"
#include "query/filter.h"
#include "query/usage.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

#define RULE "--------------------------\n"

enum {
	PERCENT_PER_BAND = 5,
	BANDS = 100 / PERCENT_PER_BAND,
};

struct report {
	const struct action_request *request;
	FILE *out;
	struct time_range range;
	size_t cpu_count;
};

static void write_module_usage(const struct report *report, const struct rows *runs,
			       const struct rows *modules)
{
	AUTO(rows) *cells = rows_group_by(runs, "module", "cpu");
	double length_ns = (double)(report->range.to_ns - report->range.from_ns -
				    query_paused_ns(modules->table->model, report->range));

	fprintf(report->out,
		"CPU Usage Summing By Module For the Whole Trace\n\nCPU Usage from %" PRId64
		" us to %" PRId64 " us:\n\n",
		layout_us(report->range.from_ns), layout_us(report->range.to_ns));
	for (size_t cpu = 0; cpu < report->cpu_count; cpu++)
		fprintf(report->out, "%*sCPU %zu Usage, ", 4 + (cpu < 10), "", cpu);
	fputc('\n', report->out);
	for (size_t cpu = 0; cpu < report->cpu_count; cpu++)
		fputs("     usec      %, ", report->out);
	fputs("Module\n", report->out);
	for (size_t row = 0; row < modules->count; row++) {
		g_autofree int64_t *used_ns = g_new0(int64_t, report->cpu_count + 1);

		for (size_t cell = 0; cell < cells->count; cell++)
			if (rows_number(cells, cell, "module") ==
			    rows_number(modules, row, "module"))
				used_ns[MIN((size_t)rows_number(cells, cell, "cpu"),
					    report->cpu_count)] =
					rows_number(cells, cell, "duration_ns");
		for (size_t cpu = 0; cpu < report->cpu_count; cpu++)
			fprintf(report->out, "%9" PRId64 " %6.2f, ", layout_us(used_ns[cpu]),
				percent_of((double)used_ns[cpu], length_ns));
		layout_text(report->out, 0, rows_text(modules, row, "module"));
		fputc('\n', report->out);
	}
}

/* `module` is NULL for all of them together. */
static void write_histogram(FILE *out, const struct rows *groups, size_t row, const char *module)
{
	int64_t counts[HISTOGRAM_BUCKETS];
	int64_t total = rows_number(groups, row, "count");
	int64_t left = total;

	histogram_parse(rows_text(groups, row, "histogram"), counts);
	fprintf(out, "\nTotal = %" PRId64 "%s", total, module ? " for module " : "");
	layout_text(out, 0, module ?: "");
	for (unsigned bucket = 0; left > 0 && bucket < HISTOGRAM_BUCKETS; left -= counts[bucket++])
		if (left < total || counts[bucket])
			fprintf(out,
				"\nElapsed Time, > %8" PRId64 " usecs AND <= %8" PRId64
				" usecs, %6" PRId64 ", or %6.2f%%",
				bucket ? layout_us(histogram_bound_ns(bucket - 1)) : 0,
				layout_us(histogram_bound_ns(bucket)), counts[bucket],
				percent_of((double)counts[bucket], (double)total));
	fprintf(out, "\nTotal, %54" PRId64 "\n", total);
}

static void write_summary(const struct report *report, const struct rows *runs)
{
	AUTO(breakdown) *all = breakdown_new(runs, (const char *[]){ "kind", NULL });
	AUTO(breakdown) *modules = breakdown_new(runs, (const char *[]){ "module", NULL });

	breakdown_add_histogram(all);
	breakdown_add_histogram(modules);
	write_module_usage(report, runs, modules->groups);
	if (all->groups->count)
		write_histogram(report->out, all->groups, 0, NULL);
	else
		fputs("\nTotal = 0\n", report->out);
	for (size_t row = 0; row < modules->groups->count; row++)
		write_histogram(report->out, modules->groups, row,
				rows_text(modules->groups, row, "module"));
}

static void write_section(const struct report *report, const struct rows *all, const char *title,
			  const char *condition, unsigned parts)
{
	AUTO(rows) *runs = rows_copy(all);

	error_free(rows_keep_where(runs, condition));
	fprintf(report->out, RULE "%s\n\n" RULE, title);
	if (parts & SWITCH_SUMMARY)
		write_summary(report, runs);
	if (parts & SWITCH_INTERVAL) {
		AUTO(usage) *usage = usage_measure(runs, report->range, report->request->step_ns,
						   report->cpu_count);

		fprintf(report->out,
			"\nUsage From %" PRId64 " us to %" PRId64 " us, Summing In %" PRId64
			" us intervals:\n\n",
			layout_us(report->range.from_ns), layout_us(report->range.to_ns),
			layout_us(usage->step_ns));
		layout_usage(report->out, usage);
	}
	fputc('\n', report->out);
}

/* In how many steps each CPU spent how much of its time in handlers. */
static void write_distribution(const struct report *report, const struct rows *runs)
{
	AUTO(usage) *usage =
		usage_measure(runs, report->range, report->request->bucket_ns, report->cpu_count);
	g_autofree size_t *counts = g_new0(size_t, BANDS * usage->cpu_count + 1);

	for (size_t step = 0; step < usage->step_count; step++)
		for (size_t cpu = 0; cpu < usage->cpu_count; cpu++)
			counts[(size_t)MIN(usage_percent(usage, step, cpu) / PERCENT_PER_BAND,
					   BANDS - 1) *
				       usage->cpu_count +
			       cpu]++;
	fprintf(report->out,
		"Distribution of number of %" PRId64 " ms intervals w.r.t. DPC/ISR usage:\n\n%-20s",
		usage->step_ns / NS_PER_MS, "DPC/ISR Usage %");
	for (size_t cpu = 0; cpu < usage->cpu_count; cpu++)
		fprintf(report->out, ", %*sCpu %zu", cpu < 10, "", cpu);
	for (int band = 0; band < BANDS; band++) {
		fprintf(report->out, "\n>= %3d AND <%s %3d   ", band * PERCENT_PER_BAND,
			band == BANDS - 1 ? "=" : " ", (band + 1) * PERCENT_PER_BAND);
		for (size_t cpu = 0; cpu < usage->cpu_count; cpu++)
			fprintf(report->out, ", %6zu", counts[band * usage->cpu_count + cpu]);
	}
	fputc('\n', report->out);
}

void action_dpcisr(const struct action_request *request)
{
	AUTO(rows) *runs = query_range(request->model, &interrupts_table, request->range);
	unsigned parts =
		request->switches & (SWITCH_SUMMARY | SWITCH_INTERVAL | SWITCH_BUCKET) ?: ~0U;
	unsigned kinds = request->switches & (SWITCH_DPC | SWITCH_ISR) ?: SWITCH_DPC | SWITCH_ISR;
	struct report report = { request, request->out,
				 query_covered(request->model, request->range),
				 layout_cpu_count(request->model, runs) };

	if ((kinds & SWITCH_DPC) && parts != SWITCH_BUCKET)
		write_section(&report, runs, "DPC Info", "kind=dpc", parts);
	if ((kinds & SWITCH_ISR) && parts != SWITCH_BUCKET)
		write_section(&report, runs, "Interrupt Info", "kind=isr", parts);
	if (kinds != (SWITCH_DPC | SWITCH_ISR))
		error_free(rows_keep_where(runs, kinds == SWITCH_DPC ? "kind=dpc" : "kind=isr"));
	if (parts & SWITCH_BUCKET)
		write_distribution(&report, runs);
}
