/*
 * pingpong SWITCHES|SECONDSs: two processes on one CPU pass a byte. Prints the switches, and the
 * nanoseconds that each took.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	TRIPS_PER_TIME_CHECK = 1000
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	int there[2];
	int back[2];
	char byte = 0;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	if (argc != 2 || sched_setaffinity(0, sizeof(cpu), &cpu) || pipe(there) || pipe(back))
		return 2;
	if (fork() == 0) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		return 0;
	}
	long long start_ns = now_ns();
	long long switches = 0;
	char *unit;
	long long limit = strtoll(argv[1], &unit, 10);

	while ((*unit ? (now_ns() - start_ns) / 1000000000 : switches) < limit)
		for (int i = 0; i < TRIPS_PER_TIME_CHECK; i++, switches += 2)
			if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				return 1;
	printf("%lld %.1f\n", switches, (double)(now_ns() - start_ns) / (double)switches);
	close(there[1]);
	wait(NULL);
	return 0;
}
