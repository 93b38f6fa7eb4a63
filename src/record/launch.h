/* The two ways to run a session: in this process, or in one that outlives it. */
#pragma once

#include "control/message.h"
#include "record/options.h"

struct foreground_observer {
	void (*on_started)(const struct recording_options *options, bool has_command);
	void (*on_closed)(const struct message *status); /* with STATUS_ERROR if it failed */
	void (*on_ending_command)(void);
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
