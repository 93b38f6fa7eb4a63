#include "record/storage/storage.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/text.h"
#include "record/storage/output.h"
#include "record/storage/rewriting.h"
#include "record/storage/transfer.h"
#include "trace/chunk.h"

#define PART_SUFFIX ".part"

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

struct save {
	struct output *output;
	struct transfer *transfer;
	struct error *failure;
	uint64_t bytes;
};

static uint64_t shares(const struct storage *storage, unsigned count)
{
	return (storage->options->ring_bytes ?: storage->options->most_file_bytes) / SHARES * count;
}

static int events_fd(const struct storage *storage)
{
	return storage->ring >= 0 ? storage->ring : output_fd(storage->output);
}

static uint64_t written_bytes(const struct storage *storage)
{
	return trace_writer_totals(storage->writer).bytes;
}

static void follow_sizes(struct storage *storage)
{
	uint64_t most_bytes = storage->options->most_file_bytes;

	if (storage->window)
		trace_writer_set_batch_bytes(storage->writer, shares(storage, 1));
	else if (most_bytes)
		trace_writer_limit(storage->writer,
				   most_bytes - MIN(storage->whole_bytes, most_bytes - 1));
}

/* It is recorded beside the older trace, so that nothing can harm that, and joined to it at last.
 */
static struct error *open_appendix(struct storage *storage, bool continues)
{
	const struct recording_options *options = storage->options;
	g_autofree char *wanted = g_strconcat(options->path, PART_SUFFIX, NULL);
	g_autofree char *path = output_free_path(wanted);
	AUTO(trace) *older = NULL;

	if (!continues)
		TRY(output_lock(options->path, &storage->whole_lock));
	TRY(error_wrap(trace_open(options->path, TRACE_CHECK_ALL, &older), "cannot append"));
	if (trace_summary(older)->damaged_chunks)
		return error_new(ERROR_FAILED,
				 "cannot append to %s, which is damaged; name another file",
				 options->path);
	storage->whole_path = g_strdup(options->path);
	storage->whole_bytes = trace_summary(older)->bytes;
	if (options->most_file_bytes && storage->whole_bytes > shares(storage, SHARES - 1))
		return error_new(ERROR_FAILED,
				 "%s has reached its limit; raise --max-file, or -MaxFile",
				 options->path);
	return output_create(path, false, &storage->output);
}

static struct error *open_ring(struct storage *storage)
{
	AUTO(output) *trial = NULL;

	/* Better to learn now that it cannot be written. */
	TRY(output_create(storage->options->path, storage->options->is_path_default, &trial));
	storage->ring = memfd_create("xlens-ring", MFD_CLOEXEC);
	return storage->ring < 0 ? error_from_errno("cannot make the ring") : NULL;
}

static struct error *open_part(struct storage *storage, struct output **out)
{
	g_autofree char *path = output_part_path(storage->options->path, storage->part + 1);

	return output_create(path, storage->options->is_path_default, out);
}

static struct error *open_first_file(struct storage *storage, bool continues)
{
	const struct recording_options *options = storage->options;

	if (options->ring_bytes)
		return open_ring(storage);
	if (options->file_mode == MODE_NEW_FILE) {
		TRY(open_part(storage, &storage->output));
		storage->part++;
		return NULL;
	}
	if (continues || (options->file_mode == MODE_APPEND && access(options->path, F_OK) == 0))
		return open_appendix(storage, continues);
	if (options->file_mode == MODE_CIRCULAR && !options->is_path_default)
		TRY(output_check(options->path)); /* a device cannot be read back */
	return output_create(options->path, options->is_path_default, &storage->output);
}

struct error *storage_open(const struct recording_options *options, bool continues,
			   struct storage **out)
{
	AUTO(storage) *storage = g_new(struct storage, 1);

	*storage = (struct storage){ options, .ring = -1, .whole_lock = -1 };
	TRY(open_first_file(storage, continues));
	storage->writer = trace_writer_new(events_fd(storage));
	if (options->ring_bytes || options->file_mode == MODE_CIRCULAR ||
	    options->file_mode == MODE_NEW_FILE)
		storage->window = window_new(storage->writer);
	follow_sizes(storage);
	*out = take(storage);
	return NULL;
}

void storage_free(struct storage *storage)
{
	if (storage->transfer)
		error_free(transfer_end(storage->transfer));
	g_clear_pointer(&storage->writer, trace_writer_free);
	g_clear_pointer(&storage->window, window_free);
	g_clear_pointer(&storage->successor, output_free);
	g_clear_pointer(&storage->output, output_free);
	fd_close(&storage->ring);
	fd_close(&storage->whole_lock);
	error_free(storage->failure);
	g_free(storage->whole_path);
	g_free(storage);
}

struct trace_writer *storage_writer(const struct storage *storage)
{
	return storage->writer;
}

struct window *storage_window(const struct storage *storage)
{
	return storage->window;
}

struct error *storage_commit(struct storage *storage)
{
	return storage->output ? output_commit(storage->output) : NULL;
}

/* Drops more of the window if the head leaves it too little room. Gives the parts that follow. */
static struct error *write_head(struct storage *storage, enum head_use use, int fd,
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
	TRY(write_head(storage, HEAD_OF_RECORDING, fd, shares(storage, SHARES_CIRCULAR + 2),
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
	TRY(open_part(storage, &next));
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

/* Takes `error`. After a failed turn, ids and offsets no longer fit the file, so it is left alone.
 */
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
	follow_sizes(storage);
	if (!storage->window || storage->failure)
		return check_turn(storage, NULL);
	if (storage->ring >= 0)
		return tend_ring(storage, recorder);
	return check_turn(storage, storage->part ? tend_series(storage, recorder)
						 : tend_circular_file(storage, recorder));
}

static struct error *write_end(int fd, uint64_t offset, int64_t end_ns)
{
	g_autoptr(GByteArray) end = chunk_encode_end(0, end_ns);

	if (pwrite(fd, end->data, end->len, (off_t)offset) < 0)
		return error_from_errno("cannot write the trace");
	return NULL;
}

static struct error *begin_copy(struct storage *storage, int64_t end_ns, struct save *save)
{
	int fd = output_fd(save->output);
	uint64_t head_bytes = 0;
	GArray *parts;

	if (storage->ring >= 0) {
		error_free(trace_writer_flush(storage->writer)); /* its earlier batches are whole */
		TRY(write_head(storage, HEAD_OF_COPY, fd, storage->options->ring_bytes, &head_bytes,
			       &parts));
	} else {
		TRY(check_turn(storage, end_circular_turn(storage)));
		TRY(trace_writer_flush(storage->writer));
		parts = g_array_new(false, false, sizeof(struct file_part));
		g_array_append_vals(parts, &(struct file_part){ 0, written_bytes(storage) }, 1);
	}
	save->bytes = head_bytes + file_parts_bytes(parts) + CHUNK_END_SIZE;
	save->transfer = transfer_begin(events_fd(storage), parts, fd, head_bytes);
	save->failure = write_end(fd, save->bytes - CHUNK_END_SIZE, end_ns);
	return NULL;
}

/* Leaves the output, which it has named if all went well. */
static struct error *end_copy(struct save *save)
{
	AUTO(error) *failure = take(save->failure);

	TRY(transfer_end(save->transfer));
	return failure ? take(failure) : output_commit(save->output);
}

struct error *storage_begin_save(struct storage *storage, const char *path, int64_t end_ns,
				 struct save **out)
{
	AUTO(output) *output = NULL;

	TRY(output_create(path, false, &output));
	struct save save = { output };

	TRY(begin_copy(storage, end_ns, &save));
	save.output = take(output);
	storage->save_count++;
	*out = g_memdup2(&save, sizeof(save));
	return NULL;
}

bool save_is_done(const struct save *save)
{
	return transfer_is_done(save->transfer);
}

struct error *storage_end_save(struct storage *storage, struct save *save, uint64_t *bytes)
{
	struct error *error = end_copy(save);

	*bytes = save->bytes;
	storage->save_count--;
	output_free(save->output);
	g_free(save);
	return error;
}

static struct error *write_ring(struct storage *storage, const char *path, bool is_default,
				int64_t end_ns)
{
	AUTO(output) *output = NULL;

	TRY(output_create(path, is_default, &output));
	struct save save = { output };

	TRY(error_wrap(begin_copy(storage, end_ns, &save) ?: end_copy(&save), "%s", path));
	storage->output = take(output);
	return NULL;
}

/* It exists nowhere else, so it goes wherever it can. */
static struct error *close_ring(struct storage *storage, const char *wanted_path, int64_t end_ns)
{
	const struct recording_options *options = storage->options;

	if (wanted_path)
		error_free(write_ring(storage, wanted_path, false, end_ns));
	if (storage->output)
		return NULL;
	struct error *error = write_ring(storage, options->path, options->is_path_default, end_ns);
	g_autofree char *spare =
		g_build_filename(g_get_tmp_dir(), text_base_name(options->path), NULL);
	g_autofree char *free_spare = output_free_path(spare);

	if (error)
		error_free(write_ring(storage, free_spare, false, end_ns));
	return error;
}

static struct error *append_to_whole(struct storage *storage)
{
	const char *parts[] = { storage->whole_path, output_path(storage->output), NULL };

	fd_close(&storage->whole_lock);
	TRY(error_wrap(rewriting_merge(parts, storage->whole_path, NULL), "cannot append to %s",
		       storage->whole_path));
	unlink(output_path(storage->output));
	output_follow(storage->output, storage->whole_path);
	return NULL;
}

static struct error *close_file(struct storage *storage, struct recorder *recorder, int64_t end_ns)
{
	TRY(check_turn(storage, end_circular_turn(storage)));
	TRY(trace_writer_flush(storage->writer));
	if (storage->options->file_mode == MODE_CIRCULAR &&
	    written_bytes(storage) + CHUNK_END_SIZE > storage->options->most_file_bytes) {
		TRY(begin_circular_turn(storage, recorder));
		TRY(end_circular_turn(storage));
	}
	return trace_writer_finish(storage->writer, end_ns);
}

struct error *storage_close(struct storage *storage, struct recorder *recorder,
			    const char *ring_path, bool has_failed)
{
	int64_t end_ns = recorder_status(recorder).read_ns;

	if (storage->ring >= 0)
		return close_ring(storage, ring_path, end_ns);
	AUTO(error) *failure = has_failed ? NULL : close_file(storage, recorder, end_ns);
	AUTO(error) *unsettled = output_settle(storage->output);

	if (failure || unsettled)
		return failure ? take(failure) : take(unsettled);
	return storage->whole_path && !has_failed ? append_to_whole(storage) : NULL;
}

struct storage_status storage_status(const struct storage *storage)
{
	const struct output *output = storage->output;

	return (struct storage_status){
		.path = output ? output_path(output) : storage->options->path,
		.inode = output ? output_inode(output) : 0,
		.bytes = output ? output_bytes(output) : window_bytes(storage->window),
		.part = storage->part,
		.is_full = trace_writer_is_full(storage->writer),
	};
}
