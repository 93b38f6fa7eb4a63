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

/* The verbs are in message.h. */
struct message *control_request(const char *verb);

/* Asks one live session. What it refuses, or fails at, is an error. `reply` may be NULL. */
struct error *control_ask(const char *name, const struct message *request, struct message **reply);

/* Asks every live session. ERROR_NOT_FOUND if there is none. */
struct error *control_ask_all(const struct message *request);

struct error *control_mark(const char *text);

/*
 * Stops a session and gives its last status, which has STATUS_ERROR if the trace is incomplete. A
 * ring is written to `ring_path`, unless that is NULL.
 */
struct error *control_stop(const char *name, const char *ring_path, struct message **status);
