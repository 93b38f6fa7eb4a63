#include "record/sources/io/faults.h"

#include "record/sources/perf_event.h"

struct fault_events {
	const struct probes *probes;
	unsigned flags;
	GArray *hard;
	GArray *soft;
};

static const char *const type_words[] = {
	[FAULT_HARD] = "hard",
	[FAULT_TRANSITION] = "transition",
	[FAULT_DEMAND_ZERO] = "demand_zero",
	[FAULT_COPY_ON_WRITE] = "copy_on_write",
};

struct fault_events *fault_events_new(const struct probes *probes, unsigned flags)
{
	struct fault_events *events = g_new(struct fault_events, 1);

	*events = (struct fault_events){ probes, flags };
	return events;
}

void fault_events_free(struct fault_events *events)
{
	g_clear_pointer(&events->hard, g_array_unref);
	g_clear_pointer(&events->soft, g_array_unref);
	g_free(events);
}

static struct error *replace(const struct probes *probes, bool is_hard, GArray **events)
{
	struct perf_event_attr attributes = {
		.config = is_hard ? PERF_COUNT_SW_PAGE_FAULTS_MAJ : PERF_COUNT_SW_PAGE_FAULTS_MIN,
		.sample_period = 1,
	};
	GArray *fresh;

	TRY(cpu_events_open(attributes, probes_fault_program(probes, is_hard), &fresh));
	g_clear_pointer(events, g_array_unref);
	*events = fresh;
	return NULL;
}

struct error *fault_events_arm(struct fault_events *events)
{
	if (events->flags & FLAG_HARD_FAULTS)
		TRY(replace(events->probes, true, &events->hard));
	return events->flags & FLAG_ALL_FAULTS ? replace(events->probes, false, &events->soft)
					       : NULL;
}

void fault_write(struct trace_writer *writer, struct names *names, const struct record *record,
		 uint32_t stack)
{
	const struct event_record *event = record->event;
	const struct fault_detail *detail = &record->detail->fault;

	trace_write(
		writer, EVENT_PAGE_FAULT, (int64_t)event->fault.start_ns,
		[IO_DURATION] = (int64_t)(event->time_ns - event->fault.start_ns),
		[IO_CPU] = event->cpu, [IO_TID] = event->tid, [IO_STACK] = stack,
		[IO_OP] = trace_write_word(writer, type_words[detail->type]),
		[FAULT_ADDRESS] = (int64_t)event->fault.address,
		[FAULT_FILE] = names_string(names, detail->file.name),
		[FAULT_OFFSET] = detail->file.offset, [FAULT_BYTES] = (int64_t)detail->read_bytes);
}
