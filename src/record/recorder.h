/* Turns what the kernel reports into a trace. It works when its session's main loop runs. */
#pragma once

#include "record/options.h"
#include "trace/writer.h"

struct recorder;

/* Returns once events flow. Borrows `options` and `fd`. */
struct error *recorder_start(const struct recording_options *options, int fd,
			     struct recorder **out);
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

/* `tid` is the thread that asked, or 0. */
void recorder_mark(struct recorder *recorder, int64_t time_ns, uint32_t tid, const char *text);

/* Puts all that has been read so far in the file. */
struct error *recorder_flush(struct recorder *recorder);

/* Stops the events, waits briefly for the last names, and closes the trace. */
struct error *recorder_finish(struct recorder *recorder);

struct recorder_status {
	struct trace_writer_totals totals;
	int64_t elapsed_ns;
	uint64_t buffer_bytes;
};

struct recorder_status recorder_status(const struct recorder *recorder);
