#include "base/keyed.h"
#include "base/sorted.h"
#include "import/etl/code/spaces.h"
#include "import/etl/schedule/schedule.h"

#define UNNAMED_DPC "DPC"

enum {
	OPCODE_MESSAGE_ISR = 50,
	OPCODE_THREADED_DPC = 66,
	OPCODE_ISR = 67,
	OPCODE_DPC = 68,
	OPCODE_TIMER_DPC = 69,
	MOST_HELD = 256,
};

struct cpu {
	GArray *ended; /* of struct time_range: handlers that one still running may have inside it
			*/
	GArray *wakes; /* of struct event, since the last DPC ended */
};

struct interrupts {
	struct keyed cpus;
	struct id_map names; /* by a handler's stack */
	bool has_dpcs;
};

static void clear_cpu(void *cpu)
{
	g_array_unref(((struct cpu *)cpu)->ended);
	g_array_unref(((struct cpu *)cpu)->wakes);
}

static void begin(struct import *import)
{
	import->interrupts = g_new(struct interrupts, 1);
	*import->interrupts = (struct interrupts){ keyed_new(sizeof(struct cpu), clear_cpu) };
}

static struct cpu *get_cpu(struct import *import, uint16_t number)
{
	struct cpu *cpu = keyed_get(&import->interrupts->cpus, number, 0);

	if (!cpu->ended)
		*cpu = (struct cpu){ g_array_new(false, false, sizeof(struct time_range)),
				     g_array_new(false, false, sizeof(struct event)) };
	return cpu;
}

/* Those since `entry_ns` were by the DPC of that name and handler. */
static void release_wakes(struct import *import, struct cpu *cpu, int64_t entry_ns, uint32_t name,
			  uint32_t handler)
{
	FOR_EACH_IN(struct event, wake, cpu->wakes) {
		bool is_its_own = wake->values[EVENT_TIME] >= entry_ns;

		wake->values[WAKE_SOURCE] = SOURCE_INTERRUPT;
		wake->values[WAKE_WAKER_NAME] =
			is_its_own ? name : trace_write_word(import->writer, UNNAMED_DPC);
		if (is_its_own && !wake->values[WAKE_STACK])
			wake->values[WAKE_STACK] = handler;
		trace_write_values(import->writer, EVENT_WAKE, wake->values);
	}
	g_array_set_size(cpu->wakes, 0);
}

void interrupts_write_wake(struct import *import, struct event wake)
{
	struct cpu *cpu = get_cpu(import, (uint16_t)wake.values[WAKE_CPU]);

	g_array_append_val(cpu->wakes, wake);
	if (!import->interrupts->has_dpcs || cpu->wakes->len == MOST_HELD)
		release_wakes(import, cpu, INT64_MAX, 0, 0);
}

/* Each is logged as it ends, so those inside it have come before. */
static int64_t take_nested_ns(GArray *ended, struct time_range run)
{
	int64_t nested_ns = 0;

	for (const struct time_range *last;
	     ended->len &&
	     (last = &g_array_index(ended, struct time_range, ended->len - 1))->from_ns >=
		     run.from_ns;
	     g_array_set_size(ended, ended->len - 1))
		nested_ns += MIN(last->to_ns - last->from_ns, UINT32_MAX);
	if (ended->len == MOST_HELD)
		g_array_remove_range(ended, 0, MOST_HELD / 2);
	g_array_append_val(ended, run);
	return nested_ns;
}

static uint32_t write_driver_name(struct import *import, uint32_t handler, uint64_t routine)
{
	uint32_t name = id_map_get(&import->interrupts->names, handler, 0);

	if (!name) {
		const char *driver = spaces_module_name(import, 0, routine);

		name = trace_write_string(import->writer, *driver ? driver : "unknown");
		id_map_put(&import->interrupts->names, handler, 0, name);
	}
	return name;
}

static void survey_dpc(struct import *import, struct etl_record *record)
{
	import->interrupts->has_dpcs = true;
}

static void convert_handler(struct import *import, struct etl_record *record)
{
	bool is_isr = record->opcode == OPCODE_ISR || record->opcode == OPCODE_MESSAGE_ISR;
	struct time_range run = { etl_read_start_time(record), record->time_ns };
	uint64_t routine = etl_read_pointer(record);
	/* Before it is what the ISR returned. */
	uint32_t vector = is_isr ? cursor_le(&record->payload, 3) >> 8 : 0;

	if (record->payload.failed)
		return;
	spaces_version(import, 0, record->time_ns);
	struct cpu *cpu = get_cpu(import, record->cpu);
	uint32_t handler = trace_write_stack(import->writer, STACK_NO_USER,
					     spaces_write_frame(import, 0, routine, false));
	uint32_t name = write_driver_name(import, handler, routine);
	int64_t elapsed_ns = MIN(run.to_ns - run.from_ns, UINT32_MAX);
	int64_t nested_ns = take_nested_ns(cpu->ended, run);

	trace_write(
		import->writer, EVENT_INTERRUPT, run.from_ns, [INTERRUPT_CPU] = record->cpu,
		[INTERRUPT_TID] = switches_thread_of(import, record),
		[INTERRUPT_KIND] = is_isr				? INTERRUPT_ISR
				   : record->opcode == OPCODE_TIMER_DPC ? INTERRUPT_TIMER_DPC
									: INTERRUPT_DPC,
		[INTERRUPT_NAME] = name, [INTERRUPT_NUMBER] = vector, [INTERRUPT_HANDLER] = handler,
		[INTERRUPT_ELAPSED] = elapsed_ns, [INTERRUPT_NESTED] = MIN(nested_ns, elapsed_ns));
	if (!is_isr)
		release_wakes(import, cpu, run.from_ns, name, handler);
}

static void finish(struct import *import)
{
	FOR_EACH_IN(struct cpu, cpu, import->interrupts->cpus.items)
		release_wakes(import, cpu, INT64_MAX, 0, 0);
	keyed_clear(&import->interrupts->cpus);
	id_map_clear(&import->interrupts->names);
	g_free(import->interrupts);
}

static const struct hook hooks[] = {
	{ GROUP_PERFORMANCE, OPCODE_MESSAGE_ISR, OPCODE_MESSAGE_ISR, NULL, convert_handler,
	  "INTERRUPT" },
	{ GROUP_PERFORMANCE, OPCODE_ISR, OPCODE_ISR, NULL, convert_handler, "INTERRUPT" },
	{ GROUP_PERFORMANCE, OPCODE_THREADED_DPC, OPCODE_THREADED_DPC, survey_dpc, convert_handler,
	  "DPC" },
	{ GROUP_PERFORMANCE, OPCODE_DPC, OPCODE_TIMER_DPC, survey_dpc, convert_handler, "DPC" },
	END_OF_HOOKS,
};

const struct area interrupts_area = { hooks, begin, .finish = finish };
