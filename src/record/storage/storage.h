/*
 * Where a recording goes: one file that grows, one that keeps only the latest part, a series of
 * files, or a ring in memory. All but the first keep a window.
 */
#pragma once

#include "record/storage/window.h"

struct storage;

/*
 * Borrows `options`, whose path must be absolute and whose sizes may change. No older file is
 * touched yet. With `continues`, the trace at that path is this session's own, and is appended to.
 */
struct error *storage_open(const struct recording_options *options, bool continues,
			   struct storage **out);
void storage_free(struct storage *storage);
DEFINE_AUTO(storage)

struct trace_writer *storage_writer(const struct storage *storage);
struct window *storage_window(const struct storage *storage); /* may be NULL */

/* Gives the trace its name, in place of any older file. */
struct error *storage_commit(struct storage *storage);

/* Keeps to the sizes. It is called after each of the recorder's rounds. */
struct error *storage_tend(struct storage *storage, struct recorder *recorder);

/*
 * Once the recorder has finished. A ring goes to `ring_path` if that is given and can be written.
 * After a failure a file is left as it is.
 */
struct error *storage_close(struct storage *storage, struct recorder *recorder,
			    const char *ring_path, bool has_failed);

struct storage_status {
	const char *path;
	const char *whole_path;	 /* NULL unless it is yet to be appended to another */
	int64_t window_start_ns; /* 0 unless it has dropped what came before */
	uint64_t inode;		 /* 0 while there is no file */
	uint64_t bytes;
	unsigned part; /* the number of the current file of a series */
	bool is_full;
};

struct storage_status storage_status(const struct storage *storage);

/* A copy of what has been recorded so far, which is written in the background. */
struct save;

/* The recorder must have caught up to `end_ns`. */
struct error *storage_begin_save(struct storage *storage, const char *path, int64_t end_ns,
				 struct save **out);
bool save_is_done(const struct save *save);

/* Waits for it, gives the file its name, and frees it. */
struct error *storage_end_save(struct storage *storage, struct save *save, uint64_t *bytes);
