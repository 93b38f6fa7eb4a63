/*
 * frames COUNT EVERY_MS: a thread "ui" draws a frame every 10 ms. COUNT times, a thread "loader"
 * keeps a lock that it needs for 200 ms. Prints how long each of those waits took, in ns.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "spin.h"

#define STALL_NS 200000000L

static pthread_mutex_t scene = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_drawing;
static atomic_bool is_over;

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static KEPT void draw_frame(void)
{
	long before_ns = now_ns();

	is_drawing = 1;
	pthread_mutex_lock(&scene);
	pthread_mutex_unlock(&scene);
	is_drawing = 0;
	if (now_ns() - before_ns > STALL_NS / 2)
		printf("%ld\n", now_ns() - before_ns);
}

static void *draw(void *unused)
{
	pthread_setname_np(pthread_self(), "ui");
	while (!is_over) {
		draw_frame();
		usleep(10000);
	}
	return NULL;
}

static KEPT void load_scene(void)
{
	pthread_mutex_lock(&scene);
	while (!is_drawing)
		usleep(200);
	for (long end_ns = now_ns() + STALL_NS; now_ns() < end_ns;)
		COUNT_TO(100000);
	pthread_mutex_unlock(&scene);
}

int main(int argc, char **argv)
{
	pthread_t ui;

	if (argc != 3 || pthread_create(&ui, NULL, draw, NULL) != 0)
		return 2;
	pthread_setname_np(pthread_self(), "loader");
	for (long count = number(argv[1]); count > 0; count--) {
		usleep(number(argv[2]) * 1000);
		load_scene();
	}
	usleep(number(argv[2]) * 1000);
	is_over = 1;
	return pthread_join(ui, NULL);
}
