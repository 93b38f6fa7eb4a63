/* Each process's CPU time and disk traffic, from mark to mark. */
#include <inttypes.h>

#include "base/text.h"
#include "query/breakdown.h"
#include "query/filter.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

enum {
	PROCESS,
	PID,
	PROCESS_START,
	TID,
	OP,
	CPU_TIME,
	BYTES,
	DISK_TIME,
};

/* Stretches on a CPU and disk transfers together. */
static const struct column columns[] = {
	{ "process", COLUMN_TEXT, PROCESS },
	{ "pid", COLUMN_NUMBER, PID },
	{ "process_start_ns", COLUMN_NS, PROCESS_START },
	{ "tid", COLUMN_NUMBER, TID },
	{ "op", COLUMN_KEYWORD, OP },
	{ "cpu_ns", COLUMN_NS, CPU_TIME, NULL, COLUMN_MEASURE },
	{ "bytes", COLUMN_NUMBER, BYTES },
	{ "disk_ns", COLUMN_NS, DISK_TIME, NULL, COLUMN_MEASURE },
	{ 0 },
};

#define THREAD_VALUES(rows, row)                                                                   \
	rows_number(rows, row, "process"), rows_number(rows, row, "pid"),                          \
		rows_number(rows, row, "process_start_ns"), rows_number(rows, row, "tid")

struct activity {
	const struct action_request *request;
	const struct rows *cpu;
	const struct rows *disk;
};

static bool is_listed(struct word_list list, const char *word)
{
	for (size_t i = 0; i < list.count; i++)
		if (text_equal_nocase(list.words[i], word))
			return true;
	return false;
}

static bool is_chosen(const struct action_request *request, const struct rows *users, size_t row)
{
	g_autofree char *pid = g_strdup_printf("%" PRId64, rows_number(users, row, "pid"));
	g_autofree char *exe = g_strconcat(rows_text(users, row, "process"), ".exe", NULL);

	return !(request->pids.count + request->exes.count) || is_listed(request->pids, pid) ||
	       is_listed(request->exes, rows_text(users, row, "process")) ||
	       is_listed(request->exes, exe);
}

static void append_cpu_time(struct table *table, const struct rows *all, struct time_range range)
{
	AUTO(rows) *spans = rows_copy(all);

	rows_keep_range(spans, range);
	AUTO(rows) *threads = rows_group_by(spans, "process", "pid", "process_start_ns", "tid");

	for (size_t row = 0; row < threads->count; row++)
		table_append(table, THREAD_VALUES(threads, row), 0,
			     rows_get(threads, row, rows_weight_column(threads)), 0, 0);
}

/* A transfer counts once, in the interval in which it began. */
static void append_transfers(struct table *table, const struct rows *disk, struct time_range range)
{
	for (size_t row = 0; row < disk->count; row++) {
		int64_t start_ns = rows_get(disk, row, disk->time);

		if (start_ns >= range.from_ns && start_ns < range.to_ns)
			table_append(table, THREAD_VALUES(disk, row), rows_number(disk, row, "op"),
				     0, rows_number(disk, row, "bytes"),
				     rows_number(disk, row, "busy_ns"));
	}
}

static void write_interval(const struct activity *activity, struct time_range range)
{
	const struct action_request *request = activity->request;
	bool by_thread = request->switches & SWITCH_THREAD;
	struct table *table = table_new(request->model, columns);
	double all_cpus_ns = (double)(range.to_ns - range.from_ns) *
			     (double)layout_cpu_count(request->model, activity->cpu);

	append_cpu_time(table, activity->cpu, range);
	append_transfers(table, activity->disk, range);
	AUTO(rows) *work = rows_adopt(table);
	AUTO(breakdown) *users =
		breakdown_new(work, (const char *const[]){ "process", "pid", "process_start_ns",
							   by_thread ? "tid" : NULL, NULL });

	breakdown_add_sum(users, "reads", NULL, "op", "read");
	breakdown_add_sum(users, "read_bytes", "bytes", "op", "read");
	breakdown_add_sum(users, "writes", NULL, "op", "write");
	breakdown_add_sum(users, "written_bytes", "bytes", "op", "write");
	breakdown_add_sum(users, "flushes", NULL, "op", "flush");
	fprintf(request->out, "%23s, %s%10s, %10s, %10s, %10s, %10s, %10s, %10s, %10s\n",
		PROCESS_HEADING, by_thread ? "  ThreadID, " : "", "CPU Time", "R-Count", "R-Size",
		"W-Count", "W-Size", "Flushes", "Disk SrvT", "CPU %");
	for (size_t row = 0; row < users->groups->count; row++) {
		if (!is_chosen(request, users->groups, row))
			continue;
		layout_process(request->out, users->groups, row);
		fputs(", ", request->out);
		if (by_thread)
			LAYOUT_NUMBERS(request->out, users->groups, row, "tid");
		LAYOUT_NUMBERS(request->out, users->groups, row, "cpu_ns", "reads", "read_bytes",
			       "writes", "written_bytes", "flushes", "disk_ns");
		fprintf(request->out, "%10.2f\n",
			percent_of((double)rows_number(users->groups, row, "cpu_ns"), all_cpus_ns));
	}
}

/* Samples have to do for a trace without context switches. */
static struct rows *load_cpu_time(const struct action_request *request)
{
	if (!trace_summary(request->model->trace)->rows[EVENT_SWITCH])
		return query_range(request->model, &samples_table, request->range);
	struct rows *spans = query_range(request->model, &cpus_table, request->range);

	error_free(rows_keep_where(spans, request->switches & SWITCH_WITHOUT_INTERRUPTS
						  ? "state~^(running|idle)$"
						  : "state~^(running|idle|interrupted)$"));
	return spans;
}

static struct rows *load_marks(const struct action_request *request)
{
	struct rows *marks = query_range(request->model, &marks_table, request->range);
	size_t kept = 0;

	rows_sort_by_time(marks);
	for (size_t row = 0; row < marks->count; row++)
		if (!(request->switches & (SWITCH_MARKS | SWITCH_TIMES)) ||
		    is_listed(request->marks, rows_text(marks, row, "text")))
			marks->indexes[kept++] = marks->indexes[row];
	marks->count = kept;
	return marks;
}

static void write_end(FILE *out, const char *label, int64_t time_ns, const char *mark)
{
	fprintf(out, "%s, %10" PRId64 ", ", label, layout_us(time_ns));
	layout_quoted(out, mark);
	fputc('\n', out);
}

void action_cpudisk(const struct action_request *request)
{
	AUTO(rows) *cpu = load_cpu_time(request);
	AUTO(rows) *disk = query_range(request->model, &disk_table, ALL_TIME);
	AUTO(rows) *marks = load_marks(request);
	bool has_marks = marks->count > 1;

	for (size_t i = 0; i < (has_marks ? marks->count - 1 : 1); i++) {
		struct time_range range =
			has_marks ? (struct time_range){ rows_number(marks, i, "time_ns"),
							 rows_number(marks, i + 1, "time_ns") }
				  : query_covered(request->model, request->range);

		fputs(i ? "\n" : "", request->out);
		write_end(request->out, "Start", range.from_ns,
			  has_marks ? rows_text(marks, i, "text") : "");
		write_end(request->out, "  End", range.to_ns,
			  has_marks ? rows_text(marks, i + 1, "text") : "");
		write_interval(&(struct activity){ request, cpu, disk }, range);
	}
}
