/* Puts in the trace each pause and resume that anyone has made at the session's gate. */
#pragma once

#include "provider/gate.h"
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
};

/* True if there was a resume. */
bool pauses_write_new(struct pauses *pauses);
