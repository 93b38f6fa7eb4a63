/* tracerpt's report: the main tables of the trace, as XML or as a page. */
#include "query/breakdown.h"
#include "query/filter.h"
#include "report/description.h"
#include "report/formats/markup.h"
#include "report/quality.h"
#include "report/tracerpt/tracerpt.h"

enum {
	MOST_ROWS = 100
};

#define PAGE_START                                                                                       \
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>Trace report</title>\n" \
	"<style>body{font:14px sans-serif;margin:2em}table{border-collapse:collapse}"                    \
	"th,td{border:1px solid #ccc;padding:3px 8px;text-align:left}th{background:#eee}"                \
	"td.number{text-align:right}</style></head><body><h1>Trace report</h1>\n"

typedef void table_writer(FILE *out, const char *title, const struct sheet *sheet);

static const struct {
	const char *title;
	const struct table_type *table;
	const char *keys[4];
} sums[] = {
	{ "Events", &events_table, { "provider", "event", "opcode" } },
	{ "Events by process", &events_table, { "process", "pid", "provider" } },
	{ "CPU by process", &samples_table, { "process", "pid" } },
	{ "CPU by function", &samples_table, { "module", "function" } },
	{ "Files", &files_table, { "file", "op" } },
	{ "Disks", &disk_table, { "disk", "op" } },
	{ "Hard faults", &faults_table, { "process", "file" } },
	{ "Network", &network_table, { "process", "op" } },
};

static void write_unless_empty(FILE *out, table_writer *write, const char *title,
			       const struct rows *rows)
{
	if (rows->count)
		write(out, title, &(struct sheet){ rows, MOST_ROWS });
}

static void write_tables(const struct tracerpt_request *request, table_writer *write)
{
	AUTO(description) *description = description_load(request->model);
	AUTO(rows) *quality = quality_assess(request->model, NULL);
	AUTO(rows) *regions = query_range(request->model, &regions_table, ALL_TIME);

	write_unless_empty(request->out, write, "Session", description->session);
	write_unless_empty(request->out, write, "Machine", description->machine);
	error_free(rows_keep_where(regions, "ended=true"));
	AUTO(breakdown) *durations = breakdown_new(regions, COLUMNS("provider", "region"));

	breakdown_add_percentiles(durations);
	breakdown_add_extremes(durations);
	write_unless_empty(request->out, write, "Regions", durations->groups);
	for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
		AUTO(rows) *rows = query_range(request->model, sums[i].table, ALL_TIME);
		AUTO(rows) *groups = rows_group_by_names(rows, sums[i].keys);

		write_unless_empty(request->out, write, sums[i].title, groups);
	}
	write_unless_empty(request->out, write, "Data quality", quality);
}

void tracerpt_write_xml_report(const struct tracerpt_request *request)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Report name=\"tracerpt\">\n",
	      request->out);
	write_tables(request, markup_write_xml_table);
	fputs("</Report>\n", request->out);
}

void tracerpt_write_html_report(const struct tracerpt_request *request)
{
	fputs(PAGE_START, request->out);
	write_tables(request, markup_write_html_table);
	fputs("</body></html>\n", request->out);
}
