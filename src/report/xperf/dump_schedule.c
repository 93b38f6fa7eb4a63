/* The dump's rows of context switches, wake-ups and interrupts. */
#include <inttypes.h>

#include "report/xperf/dump.h"
#include "report/xperf/layout.h"
#include "trace/priority.h"
#include "trace/reasons.h"

static const struct {
	const char *ours;
	const char *windows;
} wait_reasons[] = {
	{ REASON_PREEMPTED, "WrPreempted" },
	{ REASON_YIELD, "WrYieldExecution" },
	{ REASON_SLEEP, "DelayExecution" },
	{ REASON_LOCK, "WrAlertByThreadId" },
	{ REASON_CONDITION, "WrAlertByThreadId" },
	{ REASON_SEMAPHORE, "WrAlertByThreadId" },
	{ REASON_POLL, "WrQueue" },
	{ REASON_IDLE, "WrQueue" },
	{ REASON_FAULT, "WrPageIn" },
	{ REASON_STOPPED, "Suspended" },
	{ REASON_FROZEN, "Suspended" },
	{ REASON_DISK, "Executive" },
	{ REASON_OTHER, "Executive" },
	{ "", "Executive" },
};

static const char *windows_reason(const char *reason)
{
	for (size_t i = 0; i < G_N_ELEMENTS(wait_reasons); i++)
		if (g_str_equal(wait_reasons[i].ours, reason))
			return wait_reasons[i].windows;
	return "UserRequest";
}

static int64_t windows_priority(int64_t tid, int64_t priority)
{
	return !tid || tid == OUTSIDE_PID ? 0 : priority_for_windows(priority);
}

static int64_t known_us(const struct rows *rows, size_t row, const char *column)
{
	return layout_us(MAX(rows_number(rows, row, column), 0));
}

/* As in xperf, the stack is the new thread's: where it had left the CPU, and now goes on. */
void dump_switch(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	const char *state = rows_text(rows, row, "old_state");
	bool has_ended = g_str_equal(state, "ended");
	int64_t tid = rows_number(rows, row, "tid");
	int64_t old_tid = rows_number(rows, row, "old_tid");
	int64_t cpu = rows_number(rows, row, "cpu");

	layout_process(dump->out, rows, row);
	fprintf(dump->out, ", %10" PRId64 ", %4" PRId64 ",    0, %11" PRId64 ", %8" PRId64 ", ",
		tid, windows_priority(tid, rows_number(rows, row, "priority")),
		known_us(rows, row, "off_cpu_ns"), known_us(rows, row, "ready_ns"));
	layout_named_process(dump->out, rows_text(rows, row, "old_process"),
			     rows_number(rows, row, "old_pid"));
	fprintf(dump->out,
		", %10" PRId64 ", %4" PRId64 ",    0, %15s, %16s,  NonSwap, %12" PRId64
		", %3" PRId64 ", %9" PRId64 ",          0,          0,          0",
		old_tid, windows_priority(old_tid, rows_number(rows, row, "old_priority")),
		!old_tid		      ? "Running"
		: has_ended		      ? "Terminated"
		: g_str_equal(state, "ready") ? "Ready"
					      : "Waiting",
		has_ended ? "WrTerminated" : windows_reason(rows_text(rows, row, "old_reason")),
		known_us(rows, row, "old_ran_ns"), cpu, cpu);
	dump_stack_of_row(dump, rows, row, edge);
}

void dump_wake(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	layout_waker(dump->out, rows, row);
	fputs(", ", dump->out);
	layout_process(dump->out, rows, row);
	fprintf(dump->out,
		", %10" PRId64 ",       Unwait,               0, %3" PRId64 ", %5" PRId64,
		rows_number(rows, row, "tid"), rows_number(rows, row, "cpu"),
		rows_number(rows, row, "by_interrupt"));
	dump_stack_of_row(dump, rows, row, edge);
}

static void write_time_and_cpu(const struct dump *dump, const struct rows *rows, size_t row)
{
	fprintf(dump->out, "%11" PRId64 ", %3" PRId64 ", ", known_us(rows, row, "elapsed_ns"),
		rows_number(rows, row, "cpu"));
}

static void write_handler(const struct dump *dump, const struct rows *rows, size_t row)
{
	const struct code_frame *frame =
		code_leaf(dump->request->model->code, rows_number(rows, row, "handler"));

	fprintf(dump->out, "0x%016" PRIx64 ", ", dump_address(dump, frame, 0));
	dump_frame(dump, frame, 0);
}

void dump_dpc(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	write_time_and_cpu(dump, rows, row);
	write_handler(dump, rows, row);
}

void dump_interrupt(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	write_time_and_cpu(dump, rows, row);
	fprintf(dump->out, "%10" PRId64 ",            0,      0, ",
		rows_number(rows, row, "number"));
	write_handler(dump, rows, row);
}
