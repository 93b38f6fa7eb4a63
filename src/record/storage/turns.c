/* Keeps a ring, a circular file or a series of files within its size. */
#include <fcntl.h>

#include "record/storage/state.h"
#include "trace/chunk.h"

void storage_follow_sizes(struct storage *storage)
{
	uint64_t most_bytes = storage->options->most_file_bytes;

	if (storage->window)
		trace_writer_set_batch_bytes(storage->writer, shares(storage, 1));
	else if (most_bytes)
		trace_writer_limit(storage->writer,
				   most_bytes - MIN(storage->whole_bytes, most_bytes - 1));
}

struct error *storage_write_head(struct storage *storage, enum head_use use, int fd,
				 uint64_t most_bytes, uint64_t *head_bytes, GArray **parts)
{
	for (;;) {
		uint64_t before = window_bytes(storage->window);

		TRY(window_write_head(storage->window, use, fd, head_bytes));
		*parts = window_list_parts(storage->window);
		uint64_t bytes = *head_bytes + file_parts_bytes(*parts) + CHUNK_END_SIZE;
		uint64_t excess = bytes - MIN(bytes, most_bytes);

		if (excess)
			window_drop(storage->window, events_fd(storage),
				    MAX(before - MIN(excess, before),
					shares(storage, SHARES_AT_LEAST)));
		if (window_bytes(storage->window) == before)
			return NULL;
		g_clear_pointer(parts, g_array_unref);
	}
}

static struct error *end_circular_turn(struct storage *storage)
{
	if (!storage->transfer)
		return NULL;
	TRY(transfer_end(take(storage->transfer)));
	TRY(output_commit(storage->successor));
	output_free(storage->output);
	storage->output = take(storage->successor);
	return NULL;
}

/* The old file stays whole until the new one is, so a killed recorder leaves a trace. */
static struct error *begin_circular_turn(struct storage *storage, struct recorder *recorder)
{
	uint64_t head_bytes;
	GArray *parts;

	TRY(trace_writer_flush(storage->writer));
	TRY(output_create_successor(storage->output, &storage->successor));
	int fd = output_fd(storage->successor);

	window_collect(storage->window, recorder);
	TRY(storage_write_head(storage, HEAD_OF_RECORDING, fd, shares(storage, SHARES_CIRCULAR + 2),
			       &head_bytes, &parts));
	storage->turned_at = head_bytes + file_parts_bytes(parts);
	storage->transfer = transfer_begin(events_fd(storage), parts, fd, head_bytes);
	window_note_move(storage->window, head_bytes);
	trace_writer_move(storage->writer, fd, storage->turned_at);
	return NULL;
}

static bool is_due_to_turn(const struct storage *storage)
{
	return written_bytes(storage) >=
	       MAX(shares(storage, SHARES_AT_TURN), storage->turned_at + shares(storage, 1));
}

static struct error *tend_circular_file(struct storage *storage, struct recorder *recorder)
{
	if (storage->transfer && !transfer_is_done(storage->transfer) && !is_due_to_turn(storage))
		return NULL;
	TRY(end_circular_turn(storage));
	window_drop(storage->window, events_fd(storage), shares(storage, SHARES_CIRCULAR));
	return is_due_to_turn(storage) ? begin_circular_turn(storage, recorder) : NULL;
}

static struct error *tend_series(struct storage *storage, struct recorder *recorder)
{
	AUTO(output) *next = NULL;

	window_drop(storage->window, events_fd(storage), 0);
	if (!is_due_to_turn(storage))
		return NULL;
	TRY(storage_open_part(storage, &next));
	recorder_catch_up_names(recorder);
	TRY(trace_writer_flush(storage->writer));
	window_drop(storage->window, events_fd(storage), 0);
	TRY(trace_writer_finish(storage->writer, window_start_ns(storage->window)));
	window_collect(storage->window, recorder);
	TRY(window_write_head(storage->window, HEAD_OF_RECORDING, output_fd(next),
			      &storage->turned_at));
	TRY(output_commit(next));
	trace_writer_move(storage->writer, output_fd(next), storage->turned_at);
	output_free(storage->output);
	storage->output = take(next);
	storage->part++;
	return NULL;
}

static struct error *tend_ring(struct storage *storage, struct recorder *recorder)
{
	window_drop(storage->window, storage->ring, shares(storage, SHARES));
	uint64_t needed_from = window_first_offset(storage->window);

	if (!storage->save_count && needed_from > storage->freed_to) {
		fallocate(storage->ring, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  (off_t)needed_from);
		storage->freed_to = needed_from;
	}
	if (storage->freed_to < storage->turned_at + shares(storage, SHARES_PER_COLLECTION))
		return NULL;
	storage->turned_at = storage->freed_to;
	TRY(trace_writer_flush(storage->writer));
	window_collect(storage->window, recorder);
	return NULL;
}

/* Takes `error`. After a failed turn the ids no longer fit the file, so that is left alone. */
static struct error *check_turn(struct storage *storage, struct error *error)
{
	storage->failure = storage->failure ?: error;
	if (!storage->failure)
		return NULL;
	trace_writer_abandon(storage->writer);
	return error_new(storage->failure->kind, "%s", storage->failure->message);
}

struct error *storage_tend(struct storage *storage, struct recorder *recorder)
{
	storage_follow_sizes(storage);
	if (!storage->window || storage->failure)
		return check_turn(storage, NULL);
	if (storage->ring >= 0)
		return tend_ring(storage, recorder);
	return check_turn(storage, storage->part ? tend_series(storage, recorder)
						 : tend_circular_file(storage, recorder));
}

struct error *storage_end_turn(struct storage *storage)
{
	return check_turn(storage, end_circular_turn(storage));
}

struct error *storage_finish_file(struct storage *storage, struct recorder *recorder,
				  int64_t end_ns)
{
	TRY(storage_end_turn(storage));
	TRY(trace_writer_flush(storage->writer));
	if (storage->options->file_mode == MODE_CIRCULAR &&
	    written_bytes(storage) + CHUNK_END_SIZE > storage->options->most_file_bytes) {
		TRY(begin_circular_turn(storage, recorder));
		TRY(end_circular_turn(storage));
	}
	return trace_writer_finish(storage->writer, end_ns);
}
