/* A trace has priorities as Linux counts them. These convert from and to Windows' 0 to 31. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
	LINUX_REAL_TIME_PRIORITIES = 100, /* below this; lower is more urgent */
	LINUX_NORMAL_PRIORITY = 120,
	WINDOWS_NORMAL_PRIORITY = 8,
	WINDOWS_REAL_TIME_PRIORITIES = 16, /* from this on */
	WINDOWS_HIGHEST_PRIORITY = 31,
};

/* Nice values become 1 to 15, and real-time priorities 16 to 31. */
static inline int64_t priority_for_windows(int64_t priority)
{
	if (priority < LINUX_REAL_TIME_PRIORITIES)
		return WINDOWS_HIGHEST_PRIORITY - priority * 16 / LINUX_REAL_TIME_PRIORITIES;
	return MAX(WINDOWS_NORMAL_PRIORITY + (LINUX_NORMAL_PRIORITY - priority) * 3 / 8, 1);
}

/* Rounded so that the function above gives 1 to 31 back. */
static inline int64_t priority_of_windows(int priority)
{
	int above = CLAMP(priority, 1, WINDOWS_HIGHEST_PRIORITY) - WINDOWS_NORMAL_PRIORITY;
	int below_highest = WINDOWS_HIGHEST_PRIORITY - WINDOWS_NORMAL_PRIORITY - above;

	if (priority >= WINDOWS_REAL_TIME_PRIORITIES)
		return (below_highest * LINUX_REAL_TIME_PRIORITIES + 15) / 16;
	return LINUX_NORMAL_PRIORITY - (above * 8 + (above < 0 ? -2 : 2)) / 3;
}
