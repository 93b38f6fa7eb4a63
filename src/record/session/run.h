/*
 * One recorder with its storage, its triggers and the saves that are under way. A session has one,
 * and replaces it to change what is recorded.
 */
#pragma once

#include "control/message.h"
#include "record/recorder.h"

struct run;

/* `result` has STATUS_PATH, and STATUS_BYTES or STATUS_ERROR. */
typedef void save_handler(void *context, const struct message *result);

/*
 * Returns once events flow. It copies `options`, whose path must be absolute. With `continues`, it
 * goes on from another run that has the same file. `on_triggered` hears of each save that a trigger
 * makes.
 */
struct error *run_open(const struct recording_options *options, bool continues,
		       save_handler *on_triggered, void *context, struct run **out);
void run_free(struct run *run);
DEFINE_AUTO(run)

/* The path, the sizes and the time between flushes may be changed in place. */
struct recording_options *run_options(struct run *run);
struct recorder *run_recorder(const struct run *run);

/* Of the file that it writes now; 0 if there is none. */
uint64_t run_inode(const struct run *run);

/* Gives the trace its name, in place of any older file. */
struct error *run_commit(struct run *run);

/* Does what is due after a turn of the main loop. False once it cannot go on. */
bool run_tend(struct run *run);

/* Puts all that has happened so far in the file. */
void run_flush(struct run *run);

/* Begins a copy of what has been recorded. Without a path, it takes a free one beside the trace. */
void run_save(struct run *run, const char *path, save_handler *on_done, void *context);

/* Ends the saves and closes the trace. A ring goes to `ring_path`, if that is given. */
void run_close(struct run *run, const char *ring_path);

/* Sets what the control protocol reports. It has STATUS_ERROR if the run has failed. */
void run_describe(const struct run *run, struct message *status);
