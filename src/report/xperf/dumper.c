/* Every event in order of time, one to a line. Fields that Linux has no value for are zero. */
#include <inttypes.h>

#include "base/sorted.h"
#include "report/description.h"
#include "report/quality.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"
#include "symbols/kernel_symbols.h"
#include "tables/code.h"

#define KERNEL_BASE 0xffffffff81000000
#define KERNEL_MODULES_BASE 0xffffffffc0000000
#define NO_POINTER "0x0000000000000000"
#define NO_FLAGS "0x00000000"

enum source {
	PROCESSES,
	THREADS,
	IMAGES,
	SAMPLES,
	MARKS,
	SOURCE_COUNT
};

/* "DC" rows list what was there as the trace began and as it ended. */
enum edge {
	EDGE_START,
	EDGE_DC_START,
	EDGE_END,
	EDGE_DC_END,
	EDGE_COUNT
};

struct entry {
	int64_t time_ns;
	uint32_t row;
	uint8_t source;
	uint8_t edge;
	bool is_instant; /* an end at the time of its start */
};

struct dump {
	const struct action_request *request;
	FILE *out;
	struct rows *rows[SOURCE_COUNT];
	struct id_map images; /* by module and pid: the row of its latest mapping, plus one */
};

struct source_layout {
	const struct table_type *table;
	const char *names[EDGE_COUNT];
	const char *heading;
	const char *end_heading; /* if it differs */
	void (*write)(struct dump *dump, const struct rows *rows, size_t row, enum edge edge);
};

static void write_process(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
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
}

static void write_thread(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_process(dump->out, rows, row);
	fprintf(dump->out,
		", %10" PRId64 ", " NO_POINTER ", " NO_POINTER ", " NO_POINTER ", " NO_POINTER
		", " NO_POINTER ", " NO_FLAGS ",   0,   0,   0, " NO_FLAGS ", ",
		rows_number(rows, row, "tid"));
	layout_function(dump->out, "Unknown", NO_POINTER);
	fputs(", ", dump->out);
	layout_quoted(dump->out, rows_text(rows, row, "thread"));
}

static void write_image(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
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
}

static void note_image(struct dump *dump, size_t row)
{
	const struct rows *images = dump->rows[IMAGES];

	id_map_put(&dump->images, (uint64_t)rows_number(images, row, "module_id"),
		   (uint32_t)rows_number(images, row, "pid"), (uint32_t)row + 1);
}

/* As the process saw it. The kernel's are as they would be without KASLR. */
static uint64_t address_in_process(const struct dump *dump, const struct code_frame *frame,
				   int64_t pid)
{
	const struct rows *images = dump->rows[IMAGES];
	uint32_t image = id_map_get(&dump->images, frame->module, (uint32_t)pid);
	const struct model *model = dump->request->model;
	const struct code_module *module = code_module(model->code, frame->module);

	if (module->kind == MODULE_KERNEL || module->kind == MODULE_HIDDEN_KERNEL)
		return frame->address +
		       (g_str_equal(model_text(model, module->name), KERNEL_MODULE_NAME)
				? KERNEL_BASE
				: KERNEL_MODULES_BASE);
	if (!image)
		return frame->address;
	return frame->address + (uint64_t)rows_number(images, image - 1, "address") -
	       (uint64_t)rows_number(images, image - 1, "module_address");
}

static void write_frame(const struct dump *dump, const struct code_frame *frame, int64_t pid)
{
	const struct model *model = dump->request->model;
	const struct code_function *function =
		code_function(model->code, code_level(model->code, frame->first_level)->function);
	const char *name = model_text(model, function->name);
	char address[24];

	if (!dump->request->has_symbols || !*name || g_str_equal(name, UNKNOWN_NAME)) {
		snprintf(address, sizeof(address), "0x%016" PRIx64,
			 address_in_process(dump, frame, pid));
		name = address;
	}
	layout_function(dump->out,
			frame->module ? model_text(model, function->module_name) : "Unknown", name);
}

static void write_stack(const struct dump *dump, const struct rows *rows, size_t row)
{
	const struct code *code = dump->request->model->code;
	const struct code_stack *stack = code_stack(code, rows_number(rows, row, "stack_id"));
	int64_t time_us = layout_us(rows_number(rows, row, "time_ns"));
	int64_t pid = rows_number(rows, row, "pid");
	int64_t tid = rows_number(rows, row, "tid");

	/* Without -stackwalk a sample has only its own address. */
	if (stack->root == STACK_NO_USER && stack->parent < STACK_FIRST_ID)
		return;
	for (int number = 1; stack->frame; stack = code_stack(code, stack->parent), number++) {
		const struct code_frame *frame = code_frame(code, stack->frame);

		if (number == 1 || !dump->request->is_for_machine)
			fprintf(dump->out, "\n%23s, %10" PRId64 ", %10" PRId64, "Stack", time_us,
				tid);
		if (!dump->request->is_for_machine)
			fprintf(dump->out, ", %3d, 0x%016" PRIx64, number,
				address_in_process(dump, frame, pid));
		fputs(", ", dump->out);
		write_frame(dump, frame, pid);
	}
}

static void write_sample(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	const struct code *code = dump->request->model->code;
	const struct code_stack *stack = code_stack(code, rows_number(rows, row, "stack_id"));
	const struct code_frame *leaf = code_frame(code, stack->frame);
	int64_t pid = rows_number(rows, row, "pid");

	layout_process(dump->out, rows, row);
	fprintf(dump->out, ", %10" PRId64 ", 0x%016" PRIx64 ", %3" PRId64 ", ",
		rows_number(rows, row, "tid"), address_in_process(dump, leaf, pid),
		rows_number(rows, row, "cpu"));
	write_frame(dump, code_frame(code, stack->root == STACK_WHOLE ? stack->outermost_frame : 0),
		    pid);
	fputs(", ", dump->out);
	write_frame(dump, leaf, pid);
	fputs(",     1, Unbatched", dump->out);
	write_stack(dump, rows, row);
}

static void write_mark(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_text(dump->out, 0, rows_text(rows, row, "text"));
}

#define PROCESS_FIELDS(status)                                                                     \
	"    " PROCESS_HEADING ",  ParentPID,  SessionID,          UniqueKey, " status             \
	"DirectoryTableBase,      Flags, UserSid, Command Line, Package Full Name, Package Relative Application Id"

/* clang-format off */
static const struct source_layout layouts[SOURCE_COUNT] = {
	[PROCESSES] = { &processes_table, { "P-Start", "P-DCStart", "P-End", "P-DCEnd" },
		PROCESS_FIELDS(""), PROCESS_FIELDS("    Status, "), write_process },
	[THREADS] = { &threads_table, { "T-Start", "T-DCStart", "T-End", "T-DCEnd" },
		"    " PROCESS_HEADING ",   ThreadID,          StackBase,         StackLimit,"
		"         UsrStkBase,          UsrStkLmt,            TebBase, SubProcessTag, BasePri,"
		" PagePri, IoPri,      Flags,            Image!Function, ThreadName", NULL, write_thread },
	[IMAGES] = { &images_table, { "I-Start", "I-DCStart", "I-End", "I-DCEnd" },
		"    " PROCESS_HEADING ",           BaseAddr,            EndAddr,   Checksum,"
		" TimeDateStamp,     DefaultBase, FileName, Relocated, NT FileName", NULL, write_image },
	[SAMPLES] = { &samples_table, { "SampledProfile" },
		"    " PROCESS_HEADING ",   ThreadID,           PrgrmCtr, CPU, ThreadStartImage!Function,"
		"            Image!Function, Count, SampledProfile type", NULL, write_sample },
	[MARKS] = { &marks_table, { "Mark" }, "Mark", NULL, write_mark },
};
/* clang-format on */

static void write_header(const struct action_request *request)
{
	AUTO(description) *description = description_load(request->model);
	const struct trace_summary *summary = trace_summary(request->model->trace);
	FILE *out = request->out;

	fputs("BeginHeader\n", out);
	for (const struct source_layout *layout = layouts; layout < layouts + SOURCE_COUNT;
	     layout++)
		for (enum edge edge = 0; edge < EDGE_COUNT && layout->names[edge]; edge++)
			fprintf(out, "%23s, %10s, %s\n", layout->names[edge], "TimeStamp",
				edge == EDGE_END && layout->end_heading ? layout->end_heading
									: layout->heading);
	fprintf(out, "%23s, %10s, %10s, No., %18s, %16s!Function\nEndHeader\nOS Version: ", "Stack",
		"TimeStamp", "ThreadID", "Address", "Image");
	layout_text(out, 0, description_text(description->machine, "kernel"));
	fprintf(out,
		", Trace Size: %" PRIu64 "KB, Events Lost: %" PRId64
		", Buffers lost: %u, Trace Start: %" PRId64 ", Trace Length: %" PRId64
		" sec, PointerSize: 8, Trace Name: ",
		(summary->bytes + 1023) / 1024, quality_lost_events(request->model),
		summary->damaged_chunks,
		layout_file_time(description_number(description->session, "start_unix_ns")),
		summary->duration_ns / NS_PER_S);
	layout_text(out, 0, request->path);
	fputs("\nFirstReliableEventTimeStamp, 0\nFirstReliableCSwitchEventTimeStamp, 0\n", out);
}

static void add_entries(GArray *entries, const struct rows *rows, enum source source)
{
	for (uint32_t row = 0; row < rows->count; row++) {
		struct entry entry = { rows_get(rows, row, rows->time), row, source, EDGE_START };

		if (rows->duration) {
			struct entry end = entry;

			end.time_ns += rows_get(rows, row, rows->duration);
			end.is_instant = end.time_ns == entry.time_ns;
			end.edge = rows_number(rows, row, "ended") ? EDGE_END : EDGE_DC_END;
			entry.edge = rows_number(rows, row, "existed") ? EDGE_DC_START : EDGE_START;
			g_array_append_val(entries, end);
		}
		g_array_append_val(entries, entry);
	}
}

/*
 * At one time, as at an exec, what ends comes before what starts, unless it has only just started
 * itself. A process starts before its threads and images, and ends after them.
 */
static int entry_order(const struct entry *entry)
{
	if (entry->edge < EDGE_END)
		return entry->source;
	return (entry->is_instant ? 2 * SOURCE_COUNT : -1) - entry->source;
}

static int compare_entries(const void *a_pointer, const void *b_pointer)
{
	const struct entry *a = a_pointer;
	const struct entry *b = b_pointer;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(entry_order(a), entry_order(b));
}

void action_dumper(const struct action_request *request)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
	struct dump dump = { request, request->out };

	/* Lifetimes are not clipped: a start or an end is shown only if it happened in the range.
	 */
	for (enum source source = 0; source < SOURCE_COUNT; source++) {
		dump.rows[source] = query_range(request->model, layouts[source].table,
						source == SAMPLES ? request->range : ALL_TIME);
		add_entries(entries, dump.rows[source], source);
	}
	g_array_sort(entries, compare_entries);
	write_header(request);
	for (unsigned i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		const struct source_layout *layout = &layouts[entry->source];

		if (entry->source == IMAGES && entry->edge < EDGE_END)
			note_image(&dump, entry->row);
		if (entry->time_ns < request->range.from_ns ||
		    entry->time_ns >= request->range.to_ns)
			continue;
		fprintf(dump.out, "%23s, %10" PRId64 ", ", layout->names[entry->edge],
			layout_us(entry->time_ns));
		layout->write(&dump, dump.rows[entry->source], entry->row, entry->edge);
		fputc('\n', dump.out);
	}
	for (enum source source = 0; source < SOURCE_COUNT; source++)
		rows_free(dump.rows[source]);
	id_map_clear(&dump.images);
}
