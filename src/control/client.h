/* What commands ask of running sessions. */
#pragma once

#include "control/message.h"

/*
 * The status of each of the caller's sessions, by name: an array of struct message. One whose
 * recorder has died, or does not answer, has STATUS_ERROR.
 */
struct error *control_list(GPtrArray **statuses);

/* The error for a command that needs a session and finds none. */
struct error *control_no_session(void);

/* Marks every live session. ERROR_NOT_FOUND if there is none. */
struct error *control_mark(const char *text);

/* Stops a session and gives its last status, which has STATUS_ERROR if the trace is incomplete. */
struct error *control_stop(const char *name, struct message **status);
