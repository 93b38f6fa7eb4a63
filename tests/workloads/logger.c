/* Logs through libxlens in the way that its first argument names. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "../../provider/events/area.h"

#define KEPT __attribute__((noinline, used))

XLENS_DEFINE_PROVIDER(logger, "Logger", NULL);
XLENS_DEFINE_PROVIDER(other, "Other", "{01234567-89ab-cdef-0123-456789ABCDEF}");

static long count = 1;

static void await_file(const char *path)
{
	while (access(path, F_OK))
		usleep(2000);
}

static void say_ready(void)
{
	assert(close(open("ready", O_CREAT | O_WRONLY, 0644)) == 0);
}

KEPT static void log_types(void)
{
	static const struct xlens_guid guid = {
		0x01020304, 0x0506, 0x0708, { 9, 10, 11, 12, 13, 14, 15, 16 }
	};
	static const int16_t numbers[] = { -1, 0, 300 };
	static const char *const words[] = { "a", "", "c d" };
	static const double reals[] = { 0.5, -2 };

	XLENS_EVENT(logger, "Bare");
	XLENS_EVENT(logger, "Scalars", XLENS_INT("least", INT64_MIN),
		    XLENS_UINT("most", UINT64_MAX), XLENS_BOOL("yes", 7),
		    XLENS_POINTER("where", 0xbeef), XLENS_DOUBLE("real", 0.1),
		    XLENS_STRING("text", "naïve, \"=1\"\n"), XLENS_STRING("none", NULL),
		    XLENS_TEXT("part", "abcdef", 3), XLENS_BYTES("bytes", "\0\1\377", 3),
		    XLENS_GUID("guid", &guid));
	XLENS_EVENT(logger, "Arrays", XLENS_ARRAY("numbers", INT16, numbers, 3),
		    XLENS_ARRAY("words", STRING, words, 3), XLENS_ARRAY("reals", DOUBLE, reals, 2),
		    XLENS_ARRAY("empty", UINT8, NULL, 0));
	XLENS_EVENT(other, "Secret", XLENS_STRING("password", "hunter2"), XLENS_INT("tries", 3));
}

static void log_levels(void)
{
	XLENS_LOG(logger, XLENS_ERROR, 0x1, 0, "error-1");
	XLENS_LOG(logger, XLENS_INFO, 0x2, 0, "info-2");
	XLENS_LOG(logger, XLENS_VERBOSE, 0x4, 0, "verbose-4");
	XLENS_LOG(logger, XLENS_WARNING, 0, 0, "warning");
	XLENS_EVENT(other, "other");
}

static void log_sizes(void)
{
	static char text[70000];

	memset(text, 'x', sizeof(text));
	XLENS_EVENT(logger, "Largest", XLENS_TEXT("text", text, 65534));
	XLENS_EVENT(logger, "TooLarge", XLENS_TEXT("text", text, 65535));
	XLENS_EVENT(logger, "TooLarge", XLENS_BYTES("bytes", text, SIZE_MAX));
}

static void *count_up(void *name)
{
	for (long i = 0; i < count; i++)
		XLENS_EVENT(logger, "Count", XLENS_STRING("by", name), XLENS_INT("i", i));
	return NULL;
}

static int signals;

static void count_signal(int signal)
{
	XLENS_EVENT(logger, "Signal",
		    XLENS_INT("i", __atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED)));
}

/* Threads and a child log while signals interrupt them. It prints how many signals there were. */
static void log_in_a_crowd(void)
{
	struct itimerval often = { { 0, 100 }, { 0, 100 } }, never = { 0 };
	struct sigaction action = { .sa_handler = count_signal, .sa_flags = SA_RESTART };
	pthread_t threads[2];

	assert(sigaction(SIGALRM, &action, NULL) == 0);
	assert(setitimer(ITIMER_REAL, &often, NULL) == 0);
	assert(pthread_create(&threads[0], NULL, count_up, "first") == 0);
	assert(pthread_create(&threads[1], NULL, count_up, "second") == 0);
	if (fork() == 0) {
		count_up("child");
		_exit(0);
	}
	count_up("main");
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	wait(NULL);
	assert(setitimer(ITIMER_REAL, &never, NULL) == 0);
	printf("%d\n", signals);
}

KEPT static void handler(int signal)
{
	XLENS_EVENT(logger, "Handler");
}

KEPT static void coroutine(void)
{
	XLENS_EVENT(logger, "Coroutine");
}

KEPT static void descend(int depth) // NOLINT(misc-no-recursion)
{
	if (depth)
		descend(depth - 1);
	else
		XLENS_EVENT(logger, "Deep");
	__asm__ volatile("");
}

KEPT static void *in_a_thread(void *unused)
{
	XLENS_EVENT(logger, "Thread");
	return NULL;
}

KEPT static void log_stacks(void)
{
	static char memory[2][65536];
	stack_t own = { .ss_sp = memory[0], .ss_size = sizeof(memory[0]) };
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };
	ucontext_t there, back;
	pthread_t thread;

	descend(100);
	assert(pthread_create(&thread, NULL, in_a_thread, NULL) == 0);
	pthread_join(thread, NULL);
	assert(sigaltstack(&own, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
	raise(SIGUSR1);
	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = memory[1], .ss_size = sizeof(memory[1]) };
	there.uc_link = &back;
	makecontext(&there, coroutine, 0);
	swapcontext(&back, &there);
}

static void *finish_job(void *activity)
{
	usleep(20000);
	XLENS_STOP(logger, "Job", XLENS_ACTIVITY(activity), XLENS_INT("status", 7));
	return NULL;
}

KEPT static void dawdle(void)
{
	assert(usleep(300000) == 0);
}

static void log_regions(void)
{
	struct xlens_guid activity = xlens_new_activity();
	pthread_t thread;

	XLENS_START(logger, "Job", XLENS_ACTIVITY(&activity));
	assert(pthread_create(&thread, NULL, finish_job, &activity) == 0);
	pthread_join(thread, NULL);
	for (int i = 0; i < 10; i++) {
		XLENS_START(logger, "Frame", XLENS_INT("frame", i));
		XLENS_EVENT(logger, "Drawn", XLENS_INT("frame", i));
		if (i == 6)
			dawdle();
		XLENS_STOP(logger, "Frame");
	}
	XLENS_START(logger, "Endless");
}

static void answer(enum xlens_request request, unsigned level, uint64_t keywords, void *is_done)
{
	printf("%d %u %#lx\n", request, level, keywords);
	fflush(stdout);
	if (request == XLENS_CAPTURE_STATE)
		XLENS_EVENT(logger, "State");
	*(bool *)is_done = request == XLENS_DISABLED;
}

static void serve(void)
{
	bool is_done = false;

	assert(xlens_set_callback(&logger, answer, &is_done) == 0);
	say_ready();
	while (!is_done)
		xlens_poll(-1);
}

static void log_around_a_pause(void)
{
	XLENS_EVENT(logger, "Before");
	xlens_pause();
	XLENS_EVENT(logger, "During");
	xlens_resume();
	XLENS_EVENT(logger, "After");
}

/* Writes noise over what it shares with the recorder, ever more of it, while a child logs. */
static void scribble(void)
{
	struct area *area =
		(struct area *)((uintptr_t)logger.sessions & ~(uintptr_t)(AREA_PAGE_BYTES - 1));
	uint64_t *parts[4] = { (uint64_t *)area->types, (uint64_t *)area->slots, (uint64_t *)area };
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start, offset;
	char line[512];

	assert(area->magic == AREA_MAGIC);
	count_up("scribbler");
	while (fgets(line, sizeof(line), maps)) {
		start = strtoul(line, NULL, 16);
		offset = strtoul(strchr(line, ' ') + 6, NULL, 16);
		if (strstr(line, AREA_NAME) && offset == area_pool_offset(0))
			parts[3] = (uint64_t *)start;
	}
	assert(parts[3]);
	for (unsigned round = 0; round < 60; round++) {
		/* Records that pass for whole ones, of any size and content. */
		uint64_t head = area->slots[0].lanes[0].head, size = 32 + random() % 40 * 8;
		struct area_record *record = (struct area_record *)(parts[3] + head / 8 % 1024);

		for (unsigned i = 1; i < size / 8; i++)
			((uint64_t *)record)[i] = random() % 3 ? random() % 4 : random() * random();
		record->type = random() % 2 ? 1 : random() % 100;
		record->provider = random() % 3;
		record->commit = area_commit(head, round % 10 == 9 ? random() : size);
		area->slots[0].lanes[0].head = head + size;
		if (round >= 30)
			((uint8_t *)parts[round % 3])[random() % 300] = random();
		if (round >= 50)
			memset(parts[round % 3], (int)random(), 2048);
		usleep(10000);
	}
	_exit(0);
}

static void crash(void)
{
	count_up("doomed");
	raise(SIGKILL);
}

static void just_count(void)
{
	count_up("main");
}

static void wait_to_go(void)
{
	say_ready();
	await_file("go");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} steps[] = {
		{ "types", log_types },	  { "levels", log_levels },
		{ "sizes", log_sizes },	  { "crowd", log_in_a_crowd },
		{ "stacks", log_stacks }, { "regions", log_regions },
		{ "serve", serve },	  { "pause", log_around_a_pause },
		{ "scribble", scribble }, { "crash", crash },
		{ "count", just_count },  { "wait", wait_to_go },
	};

	assert(xlens_register(&logger) == 0 && xlens_register(&other) == 0);
	for (int i = 1; i < argc; i++) {
		count = strtol(argv[i], NULL, 10) ?: count;
		for (size_t step = 0; step < sizeof(steps) / sizeof(*steps); step++)
			if (!strcmp(argv[i], steps[step].name))
				steps[step].run();
	}
	return 0;
}
