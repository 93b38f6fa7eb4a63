/* The dump's rows of processes, threads, images and marks. */
#include <inttypes.h>

#include "report/xperf/dump.h"
#include "report/xperf/layout.h"

#define NO_POINTER "0x0000000000000000"
#define NO_FLAGS "0x00000000"

void dump_process(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_process(dump->out, rows, row);
	fprintf(dump->out, ", %10" PRId64 ", %10d, 0x%016" PRIx64 ", ",
		rows_number(rows, row, "parent_pid"), 0, layout_process_key(rows, row));
	if (edge == EDGE_END)
		fprintf(dump->out, "0x%08" PRIx64 ", ",
			MAX(rows_number(rows, row, "exit_status"), 0));
	fprintf(dump->out, NO_POINTER ", " NO_FLAGS ", S-1-22-1-%" PRId64 ", ",
		rows_number(rows, row, "uid"));
	layout_text(dump->out, 0, rows_text(rows, row, "command_line"));
	fputs(", <none>, <none>", dump->out);
	dump_stack_of_row(dump, rows, row, edge);
}

void dump_thread(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_process(dump->out, rows, row);
	fprintf(dump->out,
		", %10" PRId64 ", " NO_POINTER ", " NO_POINTER ", " NO_POINTER ", " NO_POINTER
		", " NO_POINTER ", " NO_FLAGS ",   0,   0,   0, " NO_FLAGS ", ",
		rows_number(rows, row, "tid"));
	layout_function(dump->out, "Unknown", NO_POINTER);
	fputs(", ", dump->out);
	layout_quoted(dump->out, rows_text(rows, row, "thread"));
	dump_stack_of_row(dump, rows, row, edge);
}

void dump_image(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	uint64_t start = (uint64_t)rows_number(rows, row, "address");
	uint64_t linked_at = (uint64_t)rows_number(rows, row, "module_address");

	layout_process(dump->out, rows, row);
	fprintf(dump->out,
		", 0x%016" PRIx64 ", 0x%016" PRIx64 ", " NO_FLAGS ", " NO_FLAGS ", 0x%016" PRIx64
		", ",
		start, start + (uint64_t)rows_number(rows, row, "size"), linked_at);
	layout_quoted(dump->out, rows_text(rows, row, "file"));
	fprintf(dump->out, ", %d, ", start != linked_at);
	layout_quoted(dump->out, rows_text(rows, row, "file"));
	dump_stack_of_row(dump, rows, row, edge);
}

void dump_mark(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_text(dump->out, 0, rows_text(rows, row, "text"));
	dump_stack_of_row(dump, rows, row, edge);
}
