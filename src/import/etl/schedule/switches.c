#include "base/keyed.h"
#include "base/sorted.h"
#include "import/etl/code/stacks.h"
#include "import/etl/io/io.h"
#include "import/etl/machine/system.h"
#include "import/etl/machine/tasks.h"
#include "import/etl/schedule/departures.h"
#include "import/etl/schedule/schedule.h"
#include "trace/priority.h"

enum {
	OPCODE_SWITCH = 36,
	OPCODE_BATCH = 37,
	OPCODE_READY = 50,
	READIED_BY_DPC = 0x1,
};

struct thread {
	GArray *arrivals; /* the time_key() of each switch to it */
	uint64_t first_departure;
};

struct cpu {
	uint16_t number;
	uint32_t tid;	       /* before the conversion, that of the first to leave */
	uint64_t first_switch; /* a time_key(); 0 if it has none */
	bool has_switched;     /* in the conversion */
	int64_t last_ns;
	GArray *batch; /* the latest; the last of it still waits to learn who came next */
};

struct switches {
	struct keyed threads;
	struct keyed cpus;
	int64_t last_ns;
	bool has_batches;
};

struct whole_switch {
	struct departure old;
	uint32_t new_tid;
	int8_t new_priority;
};

static void clear_thread(void *thread)
{
	g_array_unref(((struct thread *)thread)->arrivals);
}

static void clear_cpu(void *cpu)
{
	g_clear_pointer(&((struct cpu *)cpu)->batch, g_array_unref);
}

static void begin(struct import *import)
{
	import->switches = g_new(struct switches, 1);
	*import->switches =
		(struct switches){ keyed_new(sizeof(struct thread), clear_thread),
				   keyed_new(sizeof(struct cpu), clear_cpu), INT64_MIN };
}

static struct whole_switch read_switch(struct etl_record *record)
{
	struct cursor *in = &record->payload;
	struct whole_switch result = { { time_key(record->time_ns) }, cursor_le32(in) };

	result.old.tid = cursor_le32(in);
	result.new_priority = (int8_t)cursor_u8(in);
	result.old.priority = (int8_t)cursor_u8(in);
	cursor_le16(in);
	result.old.wait_reason = cursor_u8(in);
	cursor_u8(in);
	result.old.state = cursor_u8(in);
	return result;
}

static struct thread *get_thread(struct switches *switches, uint32_t tid)
{
	struct thread *thread = keyed_get(&switches->threads, tid, 0);

	if (!thread->arrivals)
		*thread =
			(struct thread){ g_array_new(false, false, sizeof(uint64_t)), UINT64_MAX };
	return thread;
}

static void note_switch(struct switches *switches, const struct etl_record *record,
			uint32_t old_tid)
{
	struct cpu *cpu = keyed_get(&switches->cpus, record->cpu, 0);

	if (!cpu->first_switch || time_key(record->time_ns) < cpu->first_switch)
		*cpu = (struct cpu){ record->cpu, old_tid, time_key(record->time_ns) };
}

static void survey_switch(struct import *import, struct etl_record *record)
{
	struct whole_switch read = read_switch(record);

	if (record->payload.failed)
		return;
	note_switch(import->switches, record, read.old.tid);
	if (read.new_tid)
		g_array_append_val(get_thread(import->switches, read.new_tid)->arrivals,
				   read.old.when);
	struct thread *old = get_thread(import->switches, read.old.tid);

	old->first_departure = MIN(old->first_departure, read.old.when);
}

static void survey_batch(struct import *import, struct etl_record *record)
{
	import->switches->has_batches = true;
	note_switch(import->switches, record, ETL_NOBODY);
}

/* Windows walks a thread as it comes back, where it still is as it left. */
static uint32_t write_waiting_stack(struct import *import, const struct etl_record *record,
				    uint32_t tid, uint64_t since)
{
	const struct thread *thread = keyed_find(&import->switches->threads, tid, 0);
	const uint64_t *back = thread ? sorted_ceiling(thread->arrivals, since + 1) : NULL;

	return back ? etl_stack_write(import, record, tid,
				      walks_find(import, tid, 0, time_of_key(*back)))
		    : STACK_NO_USER;
}

static void write_gap(struct import *import, uint16_t cpu, int64_t from_ns, int64_t to_ns)
{
	if (from_ns < to_ns)
		trace_write(import->writer, EVENT_GAP,
			    from_ns, [GAP_CPU] = cpu, [GAP_DURATION] = to_ns - from_ns);
}

/* A thread is running at the start if it leaves a CPU before it gets one, and otherwise waits. */
static void write_census(struct import *import, int64_t start_ns)
{
	const struct switches *switches = import->switches;
	int64_t time_ns = start_ns > import->span.from_ns ? start_ns : import_before_ns(import);
	struct etl_record record = { .time_ns = start_ns };

	FOR_EACH_IN(const struct life, life, tasks_threads(import)) {
		const struct thread *thread = keyed_find(&switches->threads, life->id, 0);
		const uint64_t *arrival = thread ? sorted_ceiling(thread->arrivals, 0) : NULL;

		if (life->from_ns < start_ns && life->to_ns > start_ns &&
		    (!thread || (arrival && *arrival <= thread->first_departure)))
			trace_write(import->writer, EVENT_THREAD_STATE, time_ns,
				    [CENSUS_TID] = life->id, [CENSUS_STATE] = SCHEDULED_BLOCKED,
				    [CENSUS_STACK] =
					    write_waiting_stack(import, &record, life->id, 0));
	}
	FOR_EACH_IN(const struct cpu, cpu, switches->cpus.items)
		trace_write(import->writer, EVENT_THREAD_STATE, time_ns, [CENSUS_CPU] = cpu->number,
			    [CENSUS_TID] = cpu->tid, [CENSUS_STATE] = SCHEDULED_RUNNING);
}

static void prepare(struct import *import)
{
	struct switches *switches = import->switches;
	bool lacks_start = system_has_wrapped(import) || tasks_lack_first_rundown(import);
	int64_t start_ns = system_kernel_span(import).from_ns;

	FOR_EACH_IN(struct thread, thread, switches->threads.items)
		g_array_sort(thread->arrivals, compare_by_start);
	FOR_EACH_IN(const struct cpu, cpu, switches->cpus.items)
		start_ns = MIN(start_ns, time_of_key(cpu->first_switch));
	FOR_EACH_IN(const struct cpu, cpu, switches->cpus.items)
		write_gap(import, cpu->number, import->span.from_ns,
			  lacks_start ? time_of_key(cpu->first_switch) : start_ns);
	if (switches->cpus.items->len && !lacks_start && !switches->has_batches)
		write_census(import, start_ns);
}

static void write_switch(struct import *import, const struct etl_record *record,
			 struct whole_switch read)
{
	const struct departure *old = &read.old;
	int64_t time_ns = time_of_key(old->when);
	enum scheduled_state state = departure_state(old);
	const char *reason = departure_reason(
		old, state == SCHEDULED_BLOCKED && transfers_is_awaited(import, old->tid, time_ns));
	bool may_return = old->tid && state != SCHEDULED_ENDED;

	import->switches->last_ns = MAX(import->switches->last_ns, time_ns);
	trace_write(import->writer, EVENT_SWITCH, time_ns, [CSWITCH_CPU] = record->cpu,
		    [CSWITCH_OLD_TID] = old->tid, [CSWITCH_OLD_STATE] = state,
		    [CSWITCH_REASON] = trace_write_word(import->writer, reason),
		    [CSWITCH_STACK] =
			    may_return ? write_waiting_stack(import, record, old->tid, old->when)
				       : 0,
		    [CSWITCH_NEW_TID] = read.new_tid,
		    [CSWITCH_OLD_PRIORITY] = priority_of_windows(old->priority),
		    [CSWITCH_NEW_PRIORITY] = priority_of_windows(read.new_priority));
	if (state == SCHEDULED_ENDED)
		trace_write(import->writer, EVENT_THREAD_GONE, time_ns, [THREAD_TID] = old->tid);
}

static void convert_switch(struct import *import, struct etl_record *record)
{
	struct whole_switch read = read_switch(record);

	if (record->payload.failed)
		return;
	struct cpu *cpu = keyed_get(&import->switches->cpus, record->cpu, 0);

	/* Windows does not say when it lost events, and a filter does not say that it dropped any.
	 */
	if (cpu->has_switched && cpu->tid != read.old.tid)
		write_gap(import, record->cpu, cpu->last_ns + 1, record->time_ns);
	cpu->tid = read.new_tid;
	cpu->last_ns = record->time_ns;
	cpu->has_switched = true;
	write_switch(import, record, read);
}

/* A batch names only who leaves, so who arrives is the next to leave. */
static void convert_batch(struct import *import, struct etl_record *record)
{
	struct cpu *cpu = keyed_get(&import->switches->cpus, record->cpu, 0);

	if (!cpu->batch)
		cpu->batch = g_array_new(false, false, sizeof(struct departure));
	g_array_remove_range(cpu->batch, 0, MAX(cpu->batch->len, 1) - 1);
	departures_read_batch(record, cpu->batch);
	for (unsigned i = 1; i < cpu->batch->len; i++) {
		const struct departure *next = &g_array_index(cpu->batch, struct departure, i);

		write_switch(import, record,
			     (struct whole_switch){ next[-1], next->tid, next->priority });
	}
}

uint32_t switches_thread_of(const struct import *import, const struct etl_record *record)
{
	const struct cpu *cpu = keyed_find(&import->switches->cpus, record->cpu, 0);

	if (record->tid != ETL_NOBODY || !cpu)
		return record->tid;
	const struct departure *next =
		cpu->batch ? sorted_ceiling(cpu->batch, time_key(record->time_ns)) : NULL;

	return next ? next->tid : cpu->tid;
}

static void convert_ready(struct import *import, struct etl_record *record)
{
	uint32_t waker = switches_thread_of(import, record);
	struct walk walk = walks_find(import, waker, record->cpu, record->time_ns);
	struct event wake = { EVENT_WAKE,
			      { record->time_ns, [WAKE_CPU] = record->cpu,
				[WAKE_TID] = cursor_le32(&record->payload) } };

	cursor_le16(&record->payload);
	bool is_by_dpc = cursor_u8(&record->payload) & READIED_BY_DPC;

	if (record->payload.failed)
		return;
	/* The thread under a DPC had nothing to do with it. */
	walk.user = is_by_dpc ? 0 : walk.user;
	wake.values[WAKE_STACK] = etl_stack_write(import, record, waker, walk);
	if (is_by_dpc || !waker) {
		interrupts_write_wake(import, wake);
		return;
	}
	wake.values[WAKE_WAKER_TID] = waker;
	trace_write_values(import->writer, EVENT_WAKE, wake.values);
}

static void finish(struct import *import)
{
	struct switches *switches = import->switches;
	int64_t end_ns = system_kernel_span(import).to_ns;

	FOR_EACH_IN(const struct cpu, cpu, switches->cpus.items) {
		if (!cpu->batch || !cpu->batch->len)
			continue;
		struct whole_switch last = {
			g_array_index(cpu->batch, struct departure, cpu->batch->len - 1), ETL_NOBODY
		};

		write_switch(import, &(struct etl_record){ .cpu = cpu->number }, last);
		write_gap(import, cpu->number, time_of_key(last.old.when), import->span.to_ns);
	}
	FOR_EACH_IN(const struct cpu, cpu, switches->cpus.items)
		write_gap(import, cpu->number,
			  MAX(MAX(end_ns, switches->last_ns), import->span.from_ns),
			  import->span.to_ns);
	keyed_clear(&switches->threads);
	keyed_clear(&switches->cpus);
	g_free(switches);
}

static const struct hook hooks[] = {
	{ GROUP_THREAD, OPCODE_SWITCH, OPCODE_SWITCH, survey_switch, convert_switch, "CSWITCH",
	  "CSwitch" },
	{ GROUP_THREAD, OPCODE_BATCH, OPCODE_BATCH, survey_batch, convert_batch,
	  "COMPACT_CSWITCH" },
	{ GROUP_THREAD, OPCODE_READY, OPCODE_READY, NULL, convert_ready, "DISPATCHER",
	  "ReadyThread" },
	END_OF_HOOKS,
};

const struct area switches_area = { hooks, begin, prepare, finish };
