/* The two ways to run a session: in this process, or in one that outlives it. */
#pragma once

#include "record/session/session.h"

struct foreground_observer {
	void (*on_started)(void *context, struct session *session);
	void (*on_closed)(void *context,
			  const struct message *status); /* it may have STATUS_ERROR */
	void (*on_ending_command)(void);
	void *context;
	bool takes_input; /* so the command gets none */
};

/*
 * Records until the command ends, if `arguments` is not NULL, or else until the processes in
 * scope do; or until the session is stopped. `exit_status` is the command's, or 1 if the
 * recording failed after it had started.
 */
struct error *launch_foreground(struct recording_options *options, char *const *arguments,
				const struct foreground_observer *observer, int *exit_status);

/* Returns the session's status once events flow. After a failure nothing is left running. */
struct error *launch_detached(const struct recording_options *options, struct message **status);
