/* Puts in the trace each pause and resume that anyone has made at the session's gate. */
#pragma once

#include "provider/sessions/gate.h"
#include "trace/writer.h"

/* Zero-initialise all but the first three. */
struct pauses {
	struct gate *gate;
	struct trace_writer *writer;
	int64_t last_ns; /* none is earlier than this */
	uint64_t read_count;
	int64_t resumed_ns;
	int64_t stuck_since_ns;
	bool is_paused; /* as far as the trace says */
	uint64_t written_count;
	int64_t written_ns[GATE_CHANGES]; /* the times of the latest, the first of all a pause */
};

bool pauses_search(const struct pauses *pauses, int64_t time_ns);

/* Whether the session was paused then, for events that no BPF program has kept out. */
static inline bool pauses_hold(const struct pauses *pauses, int64_t time_ns)
{
	return time_ns >= pauses->last_ns ? pauses->is_paused : pauses_search(pauses, time_ns);
}

/* True if there was a resume. */
bool pauses_write_new(struct pauses *pauses);
