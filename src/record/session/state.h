/* What a session's life, in session.c, shares with its answers, in requests.c. */
#pragma once

#include <signal.h>

#include "control/registry.h"
#include "record/session/session.h"

struct session_totals {
	int64_t events;
	int64_t lost_events;
	int64_t lost_stacks;
};

struct session {
	struct registration *registration;
	struct run *run;
	struct message *status;
	int64_t noted_inode;
	int64_t start_ns;
	struct session_totals earlier; /* of the runs that updates ended */
	GString *triggered;
	unsigned save_count;
	save_handler *on_saved;
	void *context;

	sigset_t old_signal_mask;
	GPtrArray *sources; /* of GSource */
	GArray *fds;	    /* to close with the session */
	GArray *stoppers;   /* the connections that wait for the stop */
	unsigned watched_count;
	bool has_missed_process; /* it ended while the recorder was starting */
	bool is_ending;
	enum session_end end;
	char *ring_path; /* that the first of them asked for */
};

static inline void session_end_by(struct session *session, enum session_end end)
{
	if (!session->is_ending)
		session->end = end;
	session->is_ending = true;
}

/* If the recorder is killed, this says where the trace is. */
void session_write_note(struct session *session);

/* A save_handler, for the session's triggers. */
void session_on_triggered(void *context, const struct message *result);

/* Reads one request from `socket`, which it takes, and answers it now or later. */
void session_answer(struct session *session, int socket);
