/*
 * The one clock of a recording: the time since boot, suspends included, as the kernel's own
 * programs see it. A time namespace's offset is taken out.
 */
#pragma once

#include <stdint.h>
#include <time.h>

int64_t clock_now_ns(void);

/*
 * Converts a reading of another clock, such as CLOCK_REALTIME, to this one. Only for
 * CLOCK_BOOTTIME is that exact; others are off by the time between two readings.
 */
int64_t clock_convert_ns(clockid_t clock, int64_t time_ns);

/* How far ahead of this clock the CLOCK_BOOTTIME of a process's time namespace is. */
int64_t clock_offset_of(uint32_t pid);

int64_t clock_read_ns(clockid_t clock);

/* A time from stat(), on this clock. */
int64_t clock_file_time_ns(struct timespec time);

/* A file's time can be anything, so this wraps rather than overflow. */
static inline int64_t timespec_ns(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}
