#include "record/sources/perf_event.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/cpu_list.h"

static void close_event(void *event)
{
	fd_close(&((struct cpu_event *)event)->fd);
}

struct error *cpu_events_open(struct perf_event_attr attributes, int program, GArray **out)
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
		if (event.fd >= 0 && program != NO_PROGRAM &&
		    ioctl(event.fd, PERF_EVENT_IOC_SET_BPF, program) < 0)
			return error_from_errno("cannot attach a BPF program to a perf event");
	}
	*out = take(events);
	return NULL;
}
