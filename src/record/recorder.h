/* Turns what the kernel reports into a trace. It works when its session's main loop runs. */
#pragma once

#include "record/holdings.h"
#include "record/options.h"
#include "trace/writer.h"

struct recorder;

/*
 * Returns once events flow. Borrows `options` and `writer`. A call that works through a backlog
 * calls `between_rounds` as it goes, in place of the main loop, so that files can keep to their
 * sizes.
 */
struct error *recorder_start(const struct recording_options *options, struct trace_writer *writer,
			     void (*between_rounds)(void *context), void *context,
			     struct recorder **out);
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

/* `tid` is the thread that asked, or 0. */
void recorder_mark(struct recorder *recorder, int64_t time_ns, uint32_t tid, const char *text);

void recorder_set_paused(struct recorder *recorder, bool is_paused);

/* NULL if the session has none. */
struct providers *recorder_providers(const struct recorder *recorder);

/* Records for a little while, until the providers that were asked have logged their state. Returns
 * how many have not. */
unsigned recorder_await_states(struct recorder *recorder);

/* The samples from now on. The caller then changes the options to match. */
struct error *recorder_set_interval(struct recorder *recorder, int64_t interval_ns);

/* One round of the events that have come. It makes them by itself too, ten times a second. */
void recorder_read(struct recorder *recorder);

/* The same, and it writes the counts that are due, and lets go of what has ended. It is called
 * twice a second. */
void recorder_tidy(struct recorder *recorder);

/* Writes all that has happened up to now, with the names that can be had at once. */
void recorder_catch_up(struct recorder *recorder);
void recorder_catch_up_names(struct recorder *recorder);

/* Stops the events, and writes the last of them and their names. */
void recorder_finish(struct recorder *recorder);

/* The processes that it follows and that have not ended: an array of uint32_t. */
GArray *recorder_list_processes(const struct recorder *recorder);

/* Adds such processes to the tree that it records. */
void recorder_follow(struct recorder *recorder, const GArray *pids);

/* See holdings.h. */
void recorder_hold(const struct recorder *recorder, struct holdings *holdings);
void recorder_forget(struct recorder *recorder, const struct definition_set *kept);

struct recorder_status {
	int64_t start_ns;
	int64_t read_ns;   /* the events up to this time have been written; at last, the end */
	int64_t logged_ns; /* the same for the events of programs, which can be behind */
	uint64_t buffer_bytes;
	uint64_t free_buffer_bytes;
	bool is_paused;
	bool has_resumed;
	bool has_programs_door; /* libxlens can reach it */
};

struct recorder_status recorder_status(const struct recorder *recorder);
