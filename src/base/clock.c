#include "base/clock.h"

#include <glib.h>
#include <string.h>

#include "base/files.h"
#include "base/units.h"

int64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

int64_t clock_offset_of(uint32_t pid)
{
	g_autofree char *offsets = file_read_text("/proc/%u/timens_offsets", pid);
	char *field = offsets ? strstr(offsets, "boottime") : NULL;

	if (!field)
		return 0;
	int64_t seconds = g_ascii_strtoll(field + strlen("boottime"), &field, 10);

	return seconds * NS_PER_S + g_ascii_strtoll(field, NULL, 10);
}

static void *read_namespace_offset(void *offset_ns)
{
	*(int64_t *)offset_ns = clock_offset_of((uint32_t)getpid());
	return NULL;
}

static int64_t namespace_offset_ns(void)
{
	static GOnce once = G_ONCE_INIT;
	static int64_t offset_ns;

	g_once(&once, read_namespace_offset, &offset_ns);
	return offset_ns;
}

int64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_BOOTTIME) - namespace_offset_ns();
}

int64_t clock_convert_ns(clockid_t clock, int64_t time_ns)
{
	if (clock == CLOCK_BOOTTIME)
		return time_ns - namespace_offset_ns();
	return (int64_t)((uint64_t)time_ns + (uint64_t)(clock_now_ns() - clock_read_ns(clock)));
}

int64_t clock_file_time_ns(struct timespec time)
{
	return clock_convert_ns(CLOCK_REALTIME, timespec_ns(time));
}
