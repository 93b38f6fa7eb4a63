#include "record/sources/perf_event.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "base/files.h"

enum {
	MOST_CPUS = 8192
};

GArray *cpu_list_parse(const char *text)
{
	g_autoptr(GArray) cpus = g_array_new(false, false, sizeof(uint32_t));

	for (char *end; g_ascii_isdigit(*text); text = end + 1) {
		unsigned long first = strtoul(text, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (first > last || last >= MOST_CPUS)
			return NULL;
		for (uint32_t cpu = (uint32_t)first; cpu <= last; cpu++)
			g_array_append_val(cpus, cpu);
		if (*end != ',')
			return *end ? NULL : take(cpus);
	}
	return NULL;
}

char *cpu_list_online(void)
{
	return file_read_text("/sys/devices/system/cpu/online") ?: g_strdup("");
}

static void close_event(void *event)
{
	fd_close(&((struct cpu_event *)event)->fd);
}

struct error *cpu_events_open(struct perf_event_attr attributes, GArray **out)
{
	g_autofree char *online = cpu_list_online();
	g_autoptr(GArray) cpus = cpu_list_parse(online);
	g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct cpu_event));

	if (!cpus)
		return error_new(ERROR_FAILED, "cannot tell which CPUs are online; mount /sys");
	g_array_set_clear_func(events, close_event);
	attributes.size = sizeof(attributes);
	attributes.type = PERF_TYPE_SOFTWARE;
	for (unsigned i = 0; i < cpus->len; i++) {
		struct cpu_event event = { .cpu = g_array_index(cpus, uint32_t, i) };

		event.fd = (int)syscall(SYS_perf_event_open, &attributes, -1, event.cpu, -1,
					PERF_FLAG_FD_CLOEXEC);
		if (event.fd >= 0)
			g_array_append_val(events, event);
		else if (errno != ENODEV) /* unless it has just gone offline */
			return error_advise(
				error_from_errno("cannot open a perf event on CPU %u", event.cpu),
				"run as root, outside any sandbox");
	}
	*out = take(events);
	return NULL;
}
