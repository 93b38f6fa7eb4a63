/*
 * measured CASE: a benchmark that controls its own recording. It prints what its calls returned,
 * or for "time" what they took.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xlens.h>

#include "spin.h"

enum {
	TIMED_CALLS = 200
};

static KEPT void warm_up(void)
{
	SPIN(100);
}

static KEPT void measured_part(void)
{
	SPIN(500);
}

static KEPT void clean_up(void)
{
	SPIN(101);
}

static void window(void)
{
	printf("%d ", xlens_pause());
	warm_up();
	xlens_mark("begin");
	int resumed = xlens_resume();

	measured_part();
	int paused = xlens_pause();

	printf("%d %d %d\n", resumed, paused, xlens_mark("end"));
	clean_up();
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A line for each pair of calls. */
static void time_calls(void)
{
	for (int i = 0; i < TIMED_CALLS; i++) {
		long before_ns = now_ns();

		xlens_pause();
		long pause_ns = now_ns() - before_ns;

		SPIN(2);
		before_ns = now_ns();
		xlens_resume();
		long resume_ns = now_ns() - before_ns;

		printf("%ld %ld\n", pause_ns, resume_ns);
		SPIN(2);
	}
}

/* It closes descriptors that are not its own, opens a file under such a number, and forks. */
static void daemonise(void)
{
	xlens_mark("first");
	close_range(3, ~0U, 0);
	int own = open("own", O_WRONLY | O_CREAT, 0600);

	errno = EDOM;
	xlens_mark("after closing");
	int kept_errno = errno == EDOM;

	if (fork() == 0)
		_exit(!xlens_mark("child"));
	wait(NULL);
	printf("%d %d %d\n", xlens_mark("parent"), kept_errno, write(own, "own", 3) == 3);
}

/* More changes than the gate has room for, and then one that counts. */
static void flicker(void)
{
	for (int i = 0; i < 30000; i++) {
		xlens_pause();
		xlens_resume();
	}
	window();
}

int main(int argc, char **argv)
{
	const char *name = argc == 2 ? argv[1] : "";

	if (strcmp(name, "window") == 0)
		window();
	else if (strcmp(name, "time") == 0)
		time_calls();
	else if (strcmp(name, "daemon") == 0)
		daemonise();
	else if (strcmp(name, "flicker") == 0)
		flicker();
	else if (strcmp(name, "pause") == 0)
		printf("%d %d\n", xlens_pause(), xlens_mark("intruder"));
	else
		return 2;
	return 0;
}
