#include "record/dispatch.h"

#include "base/clock.h"
#include "record/sources/io/calls.h"
#include "record/sources/io/counters.h"
#include "record/sources/io/disk.h"
#include "record/sources/io/faults.h"
#include "record/sources/io/uring.h"
#include "record/sources/lifetime_stacks.h"
#include "record/sources/power.h"
#include "record/sources/scheduler.h"
#include "record/stacks/stacks.h"

struct dispatch {
	const struct recording_options *options;
	struct trace_writer *writer;
	struct processes *processes;
	struct kernel_frames *kernel;
	struct stacks *stacks;
	struct interrupt_source *interrupts;
	struct scheduler_source *scheduler;
	struct power_source *power;
	struct names *names;
	struct call_source *calls;
	struct uring_source *uring;
	struct disk_source *disks;
	struct counter_source *counters;
	struct dispatch_news news;
	struct probes *probes;
	int64_t renewed_ns; /* open calls that were listed by then only keep their names alive */
};

struct dispatch *dispatch_new(const struct recording_options *options, struct trace_writer *writer,
			      struct probes *probes, struct processes *processes,
			      struct namer *namer, struct names *names)
{
	struct dispatch *dispatch = g_new(struct dispatch, 1);

	*dispatch = (struct dispatch){ options, writer, processes, kernel_frames_new(writer) };
	dispatch->stacks = stacks_new(writer, namer, dispatch->kernel, probes);
	dispatch->interrupts = interrupt_source_new(writer, dispatch->kernel);
	dispatch->scheduler = scheduler_source_new(writer, dispatch->interrupts);
	dispatch->power = power_source_new(writer);
	dispatch->names = names;
	dispatch->probes = probes;
	dispatch->calls = call_source_new(writer, names, options->flags.events);
	dispatch->uring = uring_source_new(dispatch->calls);
	dispatch->disks = disk_source_new(writer, names, scope_is_whole_system(&options->scope));
	dispatch->counters = counter_source_new(writer, processes, options->flags.events);
	return dispatch;
}

void dispatch_free(struct dispatch *dispatch)
{
	counter_source_free(dispatch->counters);
	disk_source_free(dispatch->disks);
	uring_source_free(dispatch->uring);
	call_source_free(dispatch->calls);
	power_source_free(dispatch->power);
	scheduler_source_free(dispatch->scheduler);
	interrupt_source_free(dispatch->interrupts);
	stacks_free(dispatch->stacks);
	kernel_frames_free(dispatch->kernel);
	g_free(dispatch);
}

struct dispatch_news *dispatch_news(struct dispatch *dispatch)
{
	return &dispatch->news;
}

struct stacks *dispatch_stacks(struct dispatch *dispatch)
{
	return dispatch->stacks;
}

struct kernel_frames *dispatch_kernel_frames(struct dispatch *dispatch)
{
	return dispatch->kernel;
}

void dispatch_begin(struct dispatch *dispatch, int64_t start_ns)
{
	if (dispatch->options->flags.events & FLAG_POWER)
		power_source_write_frequencies(dispatch->power, start_ns);
	counter_source_poll(dispatch->counters, start_ns);
}

static void write_census(struct dispatch *dispatch, const struct record *record, uint32_t stack)
{
	if (record->event->captured) {
		dispatch->news.counted_tid = record->event->tid;
		dispatch->news.counted_stack = stack;
	}
	if (dispatch->options->flags.events & FLAG_CSWITCH)
		scheduler_source_write(dispatch->scheduler, record, stack);
}

static void write_thread_event(struct dispatch *dispatch, const struct record *record)
{
	const struct event_record *event = record->event;
	bool is_from_past = event->kind == RECORD_BIO &&
			    record->detail->bio.inferred_ns; /* its process may be long gone */
	struct process *process =
		is_from_past ? NULL : processes_of_event(dispatch->processes, event);
	uint32_t stack = stacks_write(dispatch->stacks, process, record);

	dispatch->news.has_met_jit |= process && process->jit;
	switch (event->kind) {
	case RECORD_SAMPLE:
		trace_write(dispatch->writer, EVENT_SAMPLE,
			    (int64_t)event->time_ns, [SAMPLE_CPU] = event->cpu,
			    [SAMPLE_TID] = event->tid, [SAMPLE_STACK] = stack,
			    [SAMPLE_WEIGHT] = dispatch->options->interval_ns);
		break;
	case RECORD_CENSUS:
		write_census(dispatch, record, stack);
		break;
	case RECORD_LIFETIME_STACK:
		lifetime_stack_write(dispatch->writer, dispatch->options->flags.stacks, process,
				     event, stack);
		break;
	case RECORD_CALL:
		if (event->call.result == RESULT_UNSEEN &&
		    (int64_t)event->time_ns <= dispatch->renewed_ns)
			names_renew(dispatch->names, &record->detail->call);
		else
			call_source_write(dispatch->calls, event, &record->detail->call, stack);
		if (event->call.op == OP_DELETE && event->call.result == 0)
			disk_source_note_deletion(dispatch->disks,
						  record->detail->call.files[0].name,
						  (int64_t)event->time_ns);
		break;
	case RECORD_RING_SUBMISSION:
	case RECORD_RING_COMPLETION:
		uring_source_write(dispatch->uring, record, stack);
		break;
	case RECORD_BIO:
		disk_source_queue(dispatch->disks, record, stack);
		break;
	case RECORD_HARD_FAULT:
	case RECORD_SOFT_FAULT:
		fault_write(dispatch->writer, dispatch->names, record, stack);
		break;
	default:
		scheduler_source_write(dispatch->scheduler, record, stack);
	}
}

void dispatch_record(struct dispatch *dispatch, const struct record *record)
{
	const struct event_record *event = record->event;

	switch (event->kind) {
	case RECORD_HANDLER:
		interrupt_source_write(dispatch->interrupts, record);
		break;
	case RECORD_DISK_REQUEST:
		disk_source_write(dispatch->disks, record);
		break;
	case RECORD_DIRTYING:
		disk_source_note_dirtying(dispatch->disks, event);
		break;
	case RECORD_FINAL_COUNTS:
		counter_source_write_final(dispatch->counters, event);
		break;
	case RECORD_POWER:
		dispatch->news.has_new_cpu |= event->power.change == POWER_CPU_ONLINE;
		power_source_write(dispatch->power, event);
		break;
	default:
		write_thread_event(dispatch, record);
	}
}

void dispatch_hurry(struct dispatch *dispatch)
{
	stacks_hurry(dispatch->stacks);
}

void dispatch_write_counts(struct dispatch *dispatch, int64_t now_ns, bool is_paused)
{
	stacks_write_hit_counts(dispatch->stacks, now_ns);
	if (!is_paused)
		counter_source_poll(dispatch->counters, now_ns);
}

void dispatch_age_names(struct dispatch *dispatch)
{
	if (!names_age(dispatch->names))
		return;
	uring_source_renew_names(dispatch->uring, dispatch->names);
	probes_list_open_calls(dispatch->probes);
	dispatch->renewed_ns = clock_now_ns();
}

void dispatch_finish(struct dispatch *dispatch, int64_t end_ns, bool is_paused)
{
	uring_source_finish(dispatch->uring);
	disk_source_finish(dispatch->disks);
	dispatch_write_counts(dispatch, end_ns - 1, is_paused);
}

void dispatch_hold(const struct dispatch *dispatch, struct holdings *holdings)
{
	names_hold(dispatch->names, holdings);
	uring_source_hold(dispatch->uring, holdings);
	disk_source_hold(dispatch->disks, holdings);
}

void dispatch_forget(struct dispatch *dispatch, const struct definition_set *kept)
{
	stacks_forget(dispatch->stacks, kept);
	call_source_forget(dispatch->calls, kept);
}
