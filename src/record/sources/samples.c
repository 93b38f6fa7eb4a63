#include "record/sources/samples.h"

#include <inttypes.h>
#include <sys/ioctl.h>

#include "base/files.h"
#include "base/units.h"
#include "record/sources/perf_event.h"

struct sampler {
	GArray *timers;
};

/* Above this rate the kernel would drop samples without counting them. */
static struct error *check_rate(int64_t interval_ns)
{
	g_autofree char *text = file_read_text("/proc/sys/kernel/perf_event_max_sample_rate");
	int64_t most_per_second = text ? g_ascii_strtoll(text, NULL, 10) : INT64_MAX;

	if (NS_PER_S / interval_ns <= most_per_second)
		return NULL;
	return error_new(
		ERROR_FAILED,
		"the kernel allows %" PRId64
		" samples a second; lengthen --interval, or raise kernel.perf_event_max_sample_rate",
		most_per_second);
}

struct error *sampler_open(int program, int64_t interval_ns, struct sampler **out)
{
	AUTO(sampler) *sampler = g_new0(struct sampler, 1);
	struct perf_event_attr attributes = {
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = (uint64_t)interval_ns,
		.disabled = true,
	};

	TRY(check_rate(interval_ns));
	TRY(cpu_events_open(attributes, program, &sampler->timers));
	*out = take(sampler);
	return NULL;
}

static void control_timers(struct sampler *sampler, unsigned long request)
{
	for (unsigned i = 0; i < sampler->timers->len; i++)
		ioctl(g_array_index(sampler->timers, struct cpu_event, i).fd, request, 0);
}

void sampler_start(struct sampler *sampler)
{
	control_timers(sampler, PERF_EVENT_IOC_ENABLE);
}

void sampler_stop(struct sampler *sampler)
{
	control_timers(sampler, PERF_EVENT_IOC_DISABLE);
}

void sampler_free(struct sampler *sampler)
{
	g_clear_pointer(&sampler->timers, g_array_unref);
	g_free(sampler);
}
