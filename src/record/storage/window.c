#include "record/storage/window.h"

#include "base/encode.h"
#include "record/storage/transfer.h"
#include "trace/chunk.h"
#include "trace/restate.h"

struct window {
	struct definitions *definitions;
	struct past *past;
	GQueue batches; /* of struct trace_batch, oldest first */
	uint32_t next_batch;
	uint64_t bytes;
	int64_t start_ns;
	GHashTable *disk_users; /* the last batch in which each had a transfer, by tid */
	written_event_handler *observe;
	void *context;
};

static void on_event(void *context, enum event_kind kind, const int64_t *values, const void *bytes)
{
	struct window *window = context;

	if (kind == EVENT_DISK_IO)
		g_hash_table_insert(window->disk_users, GUINT_TO_POINTER(values[IO_TID]),
				    GUINT_TO_POINTER(window->next_batch));
	if (window->observe)
		window->observe(window->context, kind, values, bytes);
}

static void on_batch(void *context, struct trace_batch batch)
{
	struct window *window = context;

	g_queue_push_tail(&window->batches, g_memdup2(&batch, sizeof(batch)));
	window->bytes += batch.bytes;
	definitions_begin_batch(window->definitions, ++window->next_batch);
}

struct window *window_new(struct trace_writer *writer)
{
	struct window *window = g_new(struct window, 1);

	*window = (struct window){ definitions_new(), past_new(), .next_batch = 1,
				   .disk_users = g_hash_table_new(NULL, NULL) };
	trace_writer_set_keeper(
		writer, (struct trace_keeper){ window->definitions, on_event, on_batch, window });
	return window;
}

void window_free(struct window *window)
{
	definitions_free(window->definitions);
	past_free(window->past);
	g_queue_clear_full(&window->batches, g_free);
	g_hash_table_unref(window->disk_users);
	g_free(window);
}

void window_observe(struct window *window, written_event_handler *observe, void *context)
{
	window->observe = observe;
	window->context = context;
}

const struct definitions *window_definitions(const struct window *window)
{
	return window->definitions;
}

uint64_t window_bytes(const struct window *window)
{
	return window->bytes;
}

int64_t window_start_ns(const struct window *window)
{
	return window->start_ns;
}

static struct file_part events_of(const struct trace_batch *batch)
{
	return (struct file_part){ batch->end_offset - batch->event_bytes, batch->event_bytes };
}

uint64_t window_first_offset(const struct window *window)
{
	return window->batches.head ? events_of(window->batches.head->data).offset : 0;
}

static uint32_t first_batch(const struct window *window)
{
	return window->next_batch - window->batches.length;
}

/* With a header in front, any run of chunks is a trace. */
static void add_to_past(struct window *window, int fd, struct file_part part)
{
	GByteArray *file = g_byte_array_append(g_byte_array_new(), (const uint8_t *)TRACE_MAGIC,
					       TRACE_MAGIC_SIZE);
	AUTO(trace) *trace = NULL;

	encode_le(file, TRACE_VERSION, 4);
	g_byte_array_set_size(file, TRACE_HEADER_SIZE + part.bytes);
	bool is_read = pread(fd, file->data + TRACE_HEADER_SIZE, part.bytes, (off_t)part.offset) ==
		       (ssize_t)part.bytes;
	g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(file);

	if (is_read)
		error_free(trace_open_bytes(bytes, TRACE_CHECK_AS_READ, &trace));
	if (trace)
		past_add(window->past, trace, INT64_MAX);
}

void window_drop(struct window *window, int fd, uint64_t kept_bytes)
{
	while (window->bytes > kept_bytes && window->batches.length > (kept_bytes > 0)) {
		g_autofree struct trace_batch *batch = g_queue_pop_head(&window->batches);

		add_to_past(window, fd, events_of(batch));
		window->bytes -= batch->bytes;
		window->start_ns = batch->until_ns;
	}
}

static void add_uses(void *set, const struct event *event)
{
	definition_set_add_uses(set, event);
}

void window_collect(struct window *window, struct recorder *recorder)
{
	AUTO(definition_set) *kept =
		definitions_used_since(window->definitions, first_batch(window));
	g_autoptr(GHashTable) tids = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	void *tid;
	void *batch;

	for (g_hash_table_iter_init(&each, window->disk_users);
	     g_hash_table_iter_next(&each, &tid, &batch);)
		if (GPOINTER_TO_UINT(batch) >= first_batch(window))
			g_hash_table_add(tids, tid);
		else
			g_hash_table_iter_remove(&each);
	recorder_hold(recorder, &(struct holdings){ kept, tids });
	past_forget_ended(window->past, window->start_ns, tids);
	past_list(window->past, window->start_ns, add_uses, kept);
	definition_set_complete(kept);
	recorder_forget(recorder, kept);
	definitions_keep(window->definitions, kept);
}

static void write_event(void *writer, const struct event *event)
{
	trace_write_values(writer, event->kind, event->values);
}

struct error *window_write_head(struct window *window, enum head_use use, int fd, uint64_t *bytes)
{
	AUTO(definition_set) *used = definitions_used_since(
		window->definitions, use == HEAD_OF_COPY ? first_batch(window) : 1);
	AUTO(trace_writer) *writer = trace_writer_new(fd);

	lseek(fd, 0, SEEK_SET);
	(void)!ftruncate(fd, 0); /* a device refuses, and needs none */
	past_list(window->past, window->start_ns, add_uses, used);
	definition_set_complete(used);
	trace_write_definitions(writer, window->definitions, used);
	past_list(window->past, window->start_ns, write_event, writer);
	TRY(trace_writer_flush(writer));
	*bytes = trace_writer_totals(writer).bytes;
	return NULL;
}

GArray *window_list_parts(const struct window *window)
{
	GArray *parts = g_array_new(false, false, sizeof(struct file_part));

	for (const GList *link = window->batches.head; link; link = link->next) {
		struct file_part part = events_of(link->data);

		g_array_append_val(parts, part);
	}
	return parts;
}

void window_note_move(struct window *window, uint64_t offset)
{
	for (GList *link = window->batches.head; link; link = link->next) {
		struct trace_batch *batch = link->data;

		batch->end_offset = offset += batch->event_bytes;
	}
}
