/* Burns CPU time in the function that uses it, so that the truth of a profile is known. */
#pragma once

#include <stdlib.h>
#include <time.h>

#define KEPT __attribute__((noinline, used))

/* After a call, this keeps the compiler from turning it into a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

#define COUNT_TO(limit)                                                                            \
	for (long counted = 0; counted < (limit); counted++)                                       \
	STAY()

static inline long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define SPIN(ms)                                                                                   \
	for (long spin_end = cpu_us() + (ms)*1000; cpu_us() < spin_end;)                           \
	COUNT_TO(400000)

static inline long number(const char *text)
{
	return strtol(text, NULL, 10);
}
