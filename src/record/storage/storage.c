#include "record/storage/storage.h"

#include <sys/mman.h>

#include "record/storage/rewriting.h"
#include "record/storage/state.h"

#define PART_SUFFIX ".part"

/* It is recorded beside the older trace, which nothing can then harm, and joined at the end. */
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

struct error *storage_open_part(struct storage *storage, struct output **out)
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
		TRY(storage_open_part(storage, &storage->output));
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
	storage_follow_sizes(storage);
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

static struct error *append_to_whole(struct storage *storage)
{
	const char *parts[] = { storage->whole_path, output_path(storage->output), NULL };

	fd_close(&storage->whole_lock);
	TRY(error_wrap(rewriting_merge(parts, storage->whole_path, NAMES_LEFT_MISSING, NULL),
		       "cannot append to %s", storage->whole_path));
	unlink(output_path(storage->output));
	output_follow(storage->output, storage->whole_path);
	g_clear_pointer(&storage->whole_path, g_free);
	return NULL;
}

struct error *storage_close(struct storage *storage, struct recorder *recorder,
			    const char *ring_path, bool has_failed)
{
	int64_t end_ns = recorder_status(recorder).read_ns;

	if (storage->ring >= 0)
		return storage_close_ring(storage, ring_path, end_ns);
	AUTO(error) *failure = has_failed ? NULL : storage_finish_file(storage, recorder, end_ns);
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
		.whole_path = storage->whole_path,
		.window_start_ns =
			storage->window && !storage->part ? window_start_ns(storage->window) : 0,
		.part = storage->part,
		.is_full = trace_writer_is_full(storage->writer),
	};
}
