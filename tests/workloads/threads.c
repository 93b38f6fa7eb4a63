/*
 * threads MS NAME...: one thread for each name, which spins as "before" and then under that name.
 */
#include <pthread.h>
#include <sys/prctl.h>

#include "spin.h"

enum {
	MOST_THREADS = 256
};

static long ms;

KEPT static void *worker(void *name)
{
	prctl(PR_SET_NAME, "before");
	SPIN(ms);
	prctl(PR_SET_NAME, name);
	SPIN(ms);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	int count = 0;

	ms = argc > 1 ? number(argv[1]) : 0;
	for (; count + 2 < argc && count < MOST_THREADS; count++)
		pthread_create(&threads[count], NULL, worker, argv[count + 2]);
	while (count--)
		pthread_join(threads[count], NULL);
	return 0;
}
