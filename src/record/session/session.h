/* A named recording in this process: its file, its control socket, and the loop that runs it. */
#pragma once

#include "record/session/run.h"

struct session;

enum session_end {
	SESSION_STOPPED,     /* by request, a full file or a write that failed */
	SESSION_TIMED_OUT,   /* its duration has passed */
	SESSION_WATCHED_END, /* the watched processes have ended */
	SESSION_INTERRUPTED, /* by Ctrl-C, which the whole foreground got too */
	SESSION_SIGNALLED,   /* by a signal to this process alone */
};

/* Returns once events flow. No older file is touched yet. */
struct error *session_open(const struct recording_options *options, struct session **out);

/* Gives the trace its name, in place of any older file. */
struct error *session_commit(struct session *session);

/* Has the session end once this and all other watched processes have. */
void session_watch_process(struct session *session, uint32_t pid);

/*
 * Records until the session ends, closes the trace and gives up the name. With `is_detached`,
 * an end that nobody asked for is left in the session's note, for `stop` to report.
 */
enum session_end session_run(struct session *session, bool is_detached);

/* As the control protocol reports it. After the run, it has STATUS_ERROR if that failed. */
const struct message *session_status(struct session *session);

/* For callers inside its main loop. The recorder is good until that turns again. */
struct recorder *session_recorder(const struct session *session);
void session_save(struct session *session); /* beside its own file */
void session_observe_saves(struct session *session, save_handler *handle, void *context);

void session_free(struct session *session);
DEFINE_AUTO(session)
