/* What the parts of the storage share: opening and closing, its turns, and saves. */
#pragma once

#include "record/storage/output.h"
#include "record/storage/storage.h"
#include "record/storage/transfer.h"

/* In sixteenths of the limit. No batch is larger than one. */
enum {
	SHARES = 16,
	SHARES_AT_TURN = 14,  /* a file is replaced, or followed, at this size */
	SHARES_CIRCULAR = 10, /* of events that a circular file keeps then */
	SHARES_AT_LEAST = 4,  /* of events, however large the head is */
	SHARES_PER_COLLECTION = 2,
};

struct storage {
	const struct recording_options *options;
	struct trace_writer *writer;
	struct window *window;
	struct output *output; /* NULL for a ring until it is closed */
	int ring;
	char *whole_path; /* of the trace that this one is to be appended to */
	int whole_lock;
	uint64_t whole_bytes;
	unsigned part;
	uint64_t turned_at;    /* the writer's offset at the last turn or collection */
	uint64_t freed_to;     /* of the ring's memory */
	struct error *failure; /* of a turn */
	unsigned save_count;   /* that are under way */

	/* A circular file's next version, which the writer is in while the events are copied. */
	struct output *successor;
	struct transfer *transfer;
};

static inline uint64_t shares(const struct storage *storage, unsigned count)
{
	return (storage->options->ring_bytes ?: storage->options->most_file_bytes) / SHARES * count;
}

static inline int events_fd(const struct storage *storage)
{
	return storage->ring >= 0 ? storage->ring : output_fd(storage->output);
}

static inline uint64_t written_bytes(const struct storage *storage)
{
	return trace_writer_totals(storage->writer).bytes;
}

/* The next file of a series. */
struct error *storage_open_part(struct storage *storage, struct output **out);

/* Tells the writer the sizes in the options. */
void storage_follow_sizes(struct storage *storage);

/* Drops more of the window if the head leaves it too little room. Gives the parts that follow. */
struct error *storage_write_head(struct storage *storage, enum head_use use, int fd,
				 uint64_t most_bytes, uint64_t *head_bytes, GArray **parts);

/* Waits until a circular file's next version has taken its place. */
struct error *storage_end_turn(struct storage *storage);

/* These two end the trace, within its limit. */
struct error *storage_finish_file(struct storage *storage, struct recorder *recorder,
				  int64_t end_ns);
struct error *storage_close_ring(struct storage *storage, const char *wanted_path, int64_t end_ns);
