#include <inttypes.h>

#include "base/id_map.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

enum {
	DEEPEST_TREE = 256
};

/* MIN and MAX stand for before and after the trace. Times are the table's own, not clipped. */
static void write_times(FILE *out, const struct rows *rows, size_t row)
{
	int64_t start_ns = table_get(rows->table, rows->indexes[row], rows->time);
	int64_t end_ns = start_ns + table_get(rows->table, rows->indexes[row], rows->duration);

	if (rows_number(rows, row, "existed"))
		fprintf(out, "%10s, ", "MIN");
	else
		fprintf(out, "%10" PRId64 ", ", layout_us(start_ns));
	if (rows_number(rows, row, "ended"))
		fprintf(out, "%10" PRId64 ", ", layout_us(end_ns));
	else
		fprintf(out, "%10s, ", "MAX");
}

static void write_row_start(FILE *out, const struct rows *rows, size_t row, const char *kind)
{
	write_times(out, rows, row);
	fprintf(out, "%7s, 0x%016" PRIx64 ", ", kind, layout_process_key(rows, row));
	layout_process(out, rows, row);
}

static void write_heading(FILE *out, const char *kind, const char *rest)
{
	fprintf(out, "%10s, %10s, %7s, %18s, %23s, %s", "Start Time", "End Time", kind, "DataPtr",
		PROCESS_HEADING, rest);
}

static void write_extras(const struct action_request *request, const struct rows *processes,
			 size_t row)
{
	if (request->switches & SWITCH_USER)
		fprintf(request->out, ", S-1-22-1-%" PRId64, rows_number(processes, row, "uid"));
	if (request->switches & SWITCH_COMMAND_LINE) {
		fputs(", ", request->out);
		layout_text(request->out, 0, rows_text(processes, row, "command_line"));
	}
	fputc('\n', request->out);
}

static void write_processes(const struct action_request *request, const struct rows *processes)
{
	FILE *out = request->out;

	write_heading(out, "Process", " ParentPID,  SessionID,          UniqueKey");
	fprintf(out, "%s%s\n", request->switches & SWITCH_USER ? ", UserSid" : "",
		request->switches & SWITCH_COMMAND_LINE ? ", Command Line" : "");
	for (size_t row = 0; row < processes->count; row++) {
		write_row_start(out, processes, row, "Process");
		fprintf(out, ", %10" PRId64 ", %10d, 0x%016" PRIx64,
			rows_number(processes, row, "parent_pid"), 0,
			layout_process_key(processes, row));
		write_extras(request, processes, row);
	}
}

/* Rows are linked by their number plus one. Row "0" is the parent of those that have no other. */
struct family {
	uint32_t first_child;
	uint32_t last_child;
	uint32_t next_sibling;
	uint32_t depth;
};

static void write_branch(const struct action_request *request, const struct rows *processes,
			 const struct family *families, uint32_t parent)
{
	for (uint32_t id = families[parent].first_child; id; id = families[id].next_sibling) {
		fprintf(request->out, "%*s", 2 * (int)families[parent].depth, "");
		layout_text(request->out, 0, rows_text(processes, id - 1, "process"));
		fprintf(request->out, " (%" PRId64 ")", rows_number(processes, id - 1, "pid"));
		write_extras(request, processes, id - 1);
		write_branch(request, processes, families, id);
	}
}

static void write_tree(const struct action_request *request, const struct rows *processes)
{
	g_autofree struct family *families = g_new0(struct family, processes->count + 1);
	AUTO_ID_MAP latest = { 0 }; /* by pid; the rows are in order of their starts */

	for (uint32_t id = 1; id <= processes->count; id++) {
		uint32_t parent = id_map_get(
			&latest, (uint64_t)rows_number(processes, id - 1, "parent_pid"), 0);
		struct family *family =
			&families[families[parent].depth < DEEPEST_TREE ? parent : 0];

		*(family->last_child ? &families[family->last_child].next_sibling
				     : &family->first_child) = id;
		family->last_child = id;
		families[id].depth = family->depth + 1;
		id_map_put(&latest, (uint64_t)rows_number(processes, id - 1, "pid"), 0, id);
	}
	write_branch(request, processes, families, 0);
}

static void write_threads(const struct action_request *request)
{
	AUTO(rows) *threads = query_range(request->model, &threads_table, request->range);

	write_heading(request->out, "Thread", "  ThreadID, Thread Name\n");
	for (size_t row = 0; row < threads->count; row++) {
		write_row_start(request->out, threads, row, "Thread");
		fprintf(request->out, ", %10" PRId64 ", ", rows_number(threads, row, "tid"));
		layout_quoted(request->out, rows_text(threads, row, "thread"));
		fputc('\n', request->out);
	}
}

static void write_images(const struct action_request *request)
{
	AUTO(rows) *images = query_range(request->model, &images_table, request->range);

	write_heading(request->out, "Image", "          BaseAddr,            EndAddr, FileName\n");
	for (size_t row = 0; row < images->count; row++) {
		uint64_t start = (uint64_t)rows_number(images, row, "address");

		write_row_start(request->out, images, row, "Image");
		fprintf(request->out, ", 0x%016" PRIx64 ", 0x%016" PRIx64 ", ", start,
			start + (uint64_t)rows_number(images, row, "size"));
		layout_quoted(request->out, rows_text(images, row, "file"));
		fputc('\n', request->out);
	}
}

void action_process(const struct action_request *request)
{
	AUTO(rows) *processes = query_range(request->model, &processes_table, request->range);

	if (request->switches & SWITCH_TREE)
		write_tree(request, processes);
	else
		write_processes(request, processes);
	if (request->switches & SWITCH_THREAD)
		write_threads(request);
	if (request->switches & SWITCH_IMAGE)
		write_images(request);
}
