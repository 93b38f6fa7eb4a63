/*
 * steady SECONDS: keeps two CPUs busy, and makes 10,000 context switches a second. On each CPU one
 * thread spins, and another wakes 2,500 times a second, which is a switch to it and one back.
 */
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "spin.h"

#define PERIOD_NS 400000

static void stay_on(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void *work(void *cpu)
{
	stay_on((long)cpu);
	for (;;)
		SPIN(10);
	return NULL;
}

static void *tick(void *cpu)
{
	struct timespec next;

	stay_on((long)cpu);
	/* Where this is refused, it seldom has to wait for its turn anyway. */
	pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){ 1 });
	for (clock_gettime(CLOCK_MONOTONIC, &next);;) {
		next.tv_sec += (next.tv_nsec + PERIOD_NS) / 1000000000;
		next.tv_nsec = (next.tv_nsec + PERIOD_NS) % 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (long cpu = 0; argc == 2 && cpu < 2; cpu++)
		if (pthread_create(&thread, NULL, work, (void *)cpu) ||
		    pthread_create(&thread, NULL, tick, (void *)cpu))
			return 1;
	return argc == 2 ? (int)sleep((unsigned)number(argv[1])) : 2;
}
