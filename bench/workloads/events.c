/* Logs an event of one integer and a short string: through libxlens, or with -DPEER LTTng-UST. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef PEER
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "events_lttng.h"
#define REGISTER()
#define LOG(number, text) lttng_ust_tracepoint(bench, tick, number, text)
#else
#include <xlens.h>
XLENS_DEFINE_PROVIDER(bench, "bench", NULL);
#define REGISTER() xlens_register(&bench)
#define LOG(number, text)                                                                          \
	XLENS_EVENT(bench, "tick", XLENS_INT("n", number), XLENS_STRING("s", text))
#endif

enum {
	RATE_THREADS = 2,
	EVENTS_PER_MS = 2000,
};

static const char *volatile words[] = { "alpha", "bravo", "charlie", "delta" };

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static __attribute__((noinline)) void log_events(long first, long count)
{
	for (long number = first; number < first + count; number++)
		LOG(number, words[number % 4]);
}

/* Prints the nanoseconds an event of each burst. The pauses let a recorder catch up. */
static void time_bursts(long bursts, long count)
{
	for (long i = 0; i < bursts; i++) {
		long began_ns = now_ns();

		log_events(i * count, count);
		printf("%f\n", (double)(now_ns() - began_ns) / (double)count);
		nanosleep(&(struct timespec){ .tv_nsec = 200000000 }, NULL);
	}
}

/* Each millisecond's events come at its start, or as soon after as they can. Prints the seconds. */
static void *keep_rate(void *milliseconds)
{
	long began_ns = now_ns();

	for (long ms = 0; ms < *(long *)milliseconds; ms++) {
		long due_ns = began_ns + ms * 1000000;

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due_ns / 1000000000, due_ns % 1000000000 },
				NULL);
		log_events(ms * EVENTS_PER_MS, EVENTS_PER_MS);
	}
	printf("%f\n", (double)(now_ns() - began_ns) / 1e9);
	return NULL;
}

/* events time BURSTS COUNT, or events rate MILLISECONDS */
int main(int argc, char **argv)
{
	pthread_t threads[RATE_THREADS];
	long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	REGISTER();
	if (argc > 3) {
		time_bursts(number, strtol(argv[3], NULL, 10));
		return 0;
	}
	for (int i = 0; i < RATE_THREADS; i++)
		pthread_create(&threads[i], NULL, keep_rate, &number);
	for (int i = 0; i < RATE_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
