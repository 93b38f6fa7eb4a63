/* Helper threads. They take no signals, which are for the main loop. */
#pragma once

#include <glib.h>
#include <signal.h>

static inline GThread *thread_start(GThreadFunc work, void *context)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	GThread *thread = g_thread_new("xlens", work, context);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return thread;
}
