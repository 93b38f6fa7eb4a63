#include "record/sources/power.h"

#include "base/cpu_list.h"
#include "base/files.h"
#include "base/id_map.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%u/"
#define LEFT_IDLE UINT32_MAX

struct power_source {
	struct trace_writer *writer;
	struct id_map idle_states; /* ids of their names, by CPU and number */
};

struct power_source *power_source_new(struct trace_writer *writer)
{
	struct power_source *source = g_new0(struct power_source, 1);

	source->writer = writer;
	return source;
}

void power_source_free(struct power_source *source)
{
	id_map_clear(&source->idle_states);
	g_free(source);
}

void power_source_write_frequencies(struct power_source *source, int64_t now_ns)
{
	g_autofree char *online = cpu_list_online();
	g_autoptr(GArray) cpus = cpu_list_parse(online);

	for (unsigned i = 0; cpus && i < cpus->len; i++) {
		uint32_t cpu = g_array_index(cpus, uint32_t, i);
		g_autofree char *khz = file_read_text(CPU_FOLDER "cpufreq/scaling_cur_freq", cpu);

		if (khz)
			trace_write(source->writer, EVENT_CPU_FREQUENCY,
				    now_ns, [FREQUENCY_CPU] = cpu,
				    [FREQUENCY_KHZ] = g_ascii_strtoll(khz, NULL, 10));
	}
}

static uint32_t idle_state_name(struct power_source *source, uint32_t cpu, uint32_t number)
{
	uint32_t id = id_map_get(&source->idle_states, cpu, number);

	if (id || number == LEFT_IDLE)
		return id;
	g_autofree char *name = file_read_text(CPU_FOLDER "cpuidle/state%u/name", cpu, number)
					?: g_strdup_printf("C%u", number);

	id = trace_write_string(source->writer, name);
	id_map_put(&source->idle_states, cpu, number, id);
	return trace_writer_pin(source->writer, FIELD_STRING, id);
}

void power_source_write(struct power_source *source, const struct event_record *event)
{
	static const enum presence_change presences[] = {
		[POWER_CPU_OFFLINE] = PRESENCE_OFFLINE,
		[POWER_CPU_ONLINE] = PRESENCE_ONLINE,
		[POWER_SUSPEND] = PRESENCE_SUSPEND,
		[POWER_RESUME] = PRESENCE_RESUME,
	};
	int64_t time_ns = (int64_t)event->time_ns;

	if (event->power.change == POWER_IDLE_STATE)
		trace_write(source->writer, EVENT_CPU_IDLE, time_ns, [IDLE_CPU] = event->cpu,
			    [IDLE_STATE] = idle_state_name(source, event->cpu, event->power.value));
	else if (event->power.change == POWER_FREQUENCY)
		trace_write(source->writer, EVENT_CPU_FREQUENCY, time_ns,
			    [FREQUENCY_CPU] = event->cpu, [FREQUENCY_KHZ] = event->power.value);
	else
		trace_write(source->writer, EVENT_CPU_PRESENCE,
			    time_ns, [PRESENCE_CPU] = event->cpu,
			    [PRESENCE_CHANGE] = presences[event->power.change]);
}
