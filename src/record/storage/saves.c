/* Copies of what has been recorded so far. A ring's last is its trace. */
#include "base/text.h"
#include "record/storage/state.h"
#include "trace/chunk.h"

struct save {
	struct output *output;
	struct transfer *transfer;
	struct error *failure;
	uint64_t bytes;
};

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
		TRY(storage_write_head(storage, HEAD_OF_COPY, fd, storage->options->ring_bytes,
				       &head_bytes, &parts));
	} else {
		TRY(storage_end_turn(storage));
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
struct error *storage_close_ring(struct storage *storage, const char *wanted_path, int64_t end_ns)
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
