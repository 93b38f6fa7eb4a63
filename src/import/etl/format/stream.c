#include "import/etl/format/stream.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/sorted.h"
#include "base/threads.h"

/* So much is expanded once, by a thread ahead of the survey, and kept for the replay. */
#define MOST_KEPT_BYTES (128 * BYTES_PER_MB)
/* Buffers overlap in time about one for each CPU. Past this, order is given up for memory. */
#define MOST_OPEN_BYTES (384 * BYTES_PER_MB)

struct part {
	const struct etl_file *file;
	const struct etl_buffer *buffer;
	uint8_t *kept; /* room of its own, or NULL */
	struct cursor kept_records;
	atomic_bool is_expanded;
	int64_t first_ns;
	uint32_t record_count;
	bool is_in_order;
	bool is_wanted;
};

struct etl_stream {
	GArray *parts; /* in the files' order */
	uint8_t *kept;
	unsigned kept_count; /* of the first parts, among which are all that are kept */
	atomic_uint next_to_expand;
};

/* A buffer that is being replayed. */
struct source {
	int64_t next_ns;
	const struct part *part;
	uint8_t *room;
	struct etl_record *records;
	uint32_t taken;
	uint32_t count;
};

struct replay {
	GArray *heap; /* of sources, the earliest first */
	uint64_t open_bytes;
};

static struct part *part_at(const struct etl_stream *stream, size_t index)
{
	return &g_array_index(stream->parts, struct part, index);
}

/* Both threads take the next one that neither has. False if there is none. */
static bool expand_next(struct etl_stream *stream)
{
	unsigned index = atomic_fetch_add(&stream->next_to_expand, 1);

	if (index >= stream->kept_count)
		return false;
	struct part *part = part_at(stream, index);

	if (part->kept)
		part->kept_records = etl_file_read(part->file, part->buffer, part->kept);
	atomic_store(&part->is_expanded, true);
	return true;
}

static void *expand_ahead(void *stream)
{
	while (expand_next(stream))
		;
	return NULL;
}

static void make_room_to_keep(struct etl_stream *stream)
{
	size_t size = 0;
	unsigned count = 0;

	for (; count < stream->parts->len && size < MOST_KEPT_BYTES; count++)
		if (part_at(stream, count)->buffer->is_compressed)
			size += etl_buffer_room(part_at(stream, count)->buffer);
	if (!size)
		return;
	uint8_t *room = stream->kept = g_aligned_alloc(1, size, 2 * BYTES_PER_MB);

	/* Otherwise its page faults take as long as expanding does. */
	madvise(room, size, MADV_HUGEPAGE);
	stream->kept_count = count;
	for (struct part *part = part_at(stream, 0); count--; part++) {
		part->kept = part->buffer->is_compressed ? room : NULL;
		room += part->kept ? etl_buffer_room(part->buffer) : 0;
	}
}

struct etl_stream *etl_stream_new(const GPtrArray *files)
{
	struct etl_stream *stream = g_new0(struct etl_stream, 1);

	stream->parts = g_array_new(false, false, sizeof(struct part));
	for (unsigned i = 0; i < files->len; i++) {
		const struct etl_file *file = files->pdata[i];

		for (unsigned j = 0; j < file->buffers->len; j++) {
			struct part part = { file,
					     &g_array_index(file->buffers, struct etl_buffer, j) };

			g_array_append_val(stream->parts, part);
		}
	}
	make_room_to_keep(stream);
	return stream;
}

void etl_stream_free(struct etl_stream *stream)
{
	g_array_unref(stream->parts);
	g_aligned_free(stream->kept);
	g_free(stream);
}

/* Sets `room` to what is to be freed afterwards. */
static struct cursor load_part(const struct part *part, uint8_t **room)
{
	*room = part->kept ? NULL : g_malloc(etl_buffer_room(part->buffer));
	return part->kept ? part->kept_records : etl_file_read(part->file, part->buffer, *room);
}

static struct etl_record before_first_record(const struct part *part)
{
	return (struct etl_record){ part->file, part->file->span.from_ns,
				    .cpu = part->buffer->cpu };
}

static void survey_part(struct part *part, struct etl_tally *tally, etl_surveyor *survey,
			void *context)
{
	g_autofree uint8_t *room = NULL;
	struct cursor in = load_part(part, &room);
	bool is_damaged = cursor_left(&in) < part->buffer->filled_bytes;
	int64_t last_ns = INT64_MIN;

	tally->record_bytes += cursor_left(&in);
	part->first_ns = INT64_MAX;
	part->is_in_order = true;
	for (struct etl_record record = before_first_record(part); etl_record_read(&in, &record);) {
		part->record_count++;
		part->is_in_order &= record.time_ns >= last_ns;
		part->first_ns = MIN(part->first_ns, record.time_ns);
		last_ns = MAX(last_ns, record.time_ns);
		is_damaged |= record.has_wrong_time;
		part->is_wanted |= survey(context, &record);
	}
	tally->records += part->record_count;
	tally->damaged_buffers += (is_damaged || in.failed) && !part->buffer->is_cut;
	tally->times.from_ns = MIN(tally->times.from_ns, part->first_ns);
	tally->times.to_ns = MAX(tally->times.to_ns, last_ns + 1);
}

struct etl_tally etl_stream_survey(struct etl_stream *stream, etl_surveyor *survey, void *context)
{
	struct etl_tally tally = { .times = { INT64_MAX, INT64_MIN } };
	GThread *helper = stream->kept ? thread_start(expand_ahead, stream) : NULL;

	for (unsigned i = 0; i < stream->parts->len; i++) {
		while (i < stream->kept_count && !atomic_load(&part_at(stream, i)->is_expanded))
			if (!expand_next(stream))
				g_thread_yield();
		survey_part(part_at(stream, i), &tally, survey, context);
	}
	if (helper)
		g_thread_join(helper);
	return tally;
}

static bool is_before(const struct source *a, const struct source *b)
{
	return a->next_ns < b->next_ns || (a->next_ns == b->next_ns && a->part < b->part);
}

static uint64_t open_size(const struct part *part)
{
	return part->buffer->filled_bytes + part->record_count * sizeof(struct etl_record);
}

static int compare_records(const void *a, const void *b, void *unused)
{
	return COMPARE(((const struct etl_record *)a)->time_ns,
		       ((const struct etl_record *)b)->time_ns);
}

static void open_source(struct replay *replay, const struct part *part)
{
	struct source source = { part->first_ns, part,
				 .records = g_new(struct etl_record, part->record_count) };
	struct cursor in = load_part(part, &source.room);

	/* Each is read in its place, since a copy of one that was just written is slow. */
	for (int64_t time_ns = part->file->span.from_ns; source.count < part->record_count;) {
		struct etl_record *record = &source.records[source.count];

		record->file = part->file;
		record->cpu = part->buffer->cpu;
		record->time_ns = time_ns;
		if (!etl_record_read(&in, record))
			break;
		time_ns = source.records[source.count++].time_ns;
	}
	if (!part->is_in_order)
		g_qsort_with_data(source.records, (int)source.count, sizeof(struct etl_record),
				  compare_records, NULL);
	struct source *heap = (struct source *)g_array_append_val(replay->heap, source)->data;
	size_t place = replay->heap->len - 1;

	for (; place && is_before(&source, &heap[(place - 1) / 2]); place = (place - 1) / 2)
		heap[place] = heap[(place - 1) / 2];
	heap[place] = source;
	replay->open_bytes += open_size(part);
}

static void sink_first(GArray *sources)
{
	struct source *heap = (struct source *)sources->data;

	for (size_t place = 0, child; (child = 2 * place + 1) < sources->len; place = child) {
		child += child + 1 < sources->len && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &heap[place]))
			break;
		struct source later = heap[place];

		heap[place] = heap[child];
		heap[child] = later;
	}
}

static void deliver_first(struct replay *replay, etl_handler *handle, void *context)
{
	struct source *first = (struct source *)replay->heap->data;

	if (first->taken < first->count)
		handle(context, &first->records[first->taken++]);
	if (first->taken < first->count) {
		first->next_ns = first->records[first->taken].time_ns;
	} else {
		replay->open_bytes -= open_size(first->part);
		g_free(first->records);
		g_free(first->room);
		g_array_remove_index_fast(replay->heap, 0);
	}
	sink_first(replay->heap);
}

static int compare_parts(const void *a, const void *b)
{
	return COMPARE((*(const struct part *const *)a)->first_ns,
		       (*(const struct part *const *)b)->first_ns);
}

void etl_stream_replay(struct etl_stream *stream, etl_handler *handle, void *context)
{
	g_autoptr(GPtrArray) waiting = g_ptr_array_new();
	g_autoptr(GArray) heap = g_array_new(false, false, sizeof(struct source));
	struct replay replay = { heap };

	for (unsigned i = 0; i < stream->parts->len; i++)
		if (part_at(stream, i)->is_wanted)
			g_ptr_array_add(waiting, part_at(stream, i));
	g_ptr_array_sort(waiting, compare_parts);
	for (unsigned i = 0; i < waiting->len; i++) {
		const struct part *part = waiting->pdata[i];

		while (heap->len && (((struct source *)heap->data)->next_ns < part->first_ns ||
				     replay.open_bytes > MOST_OPEN_BYTES))
			deliver_first(&replay, handle, context);
		open_source(&replay, part);
	}
	while (heap->len)
		deliver_first(&replay, handle, context);
}

bool etl_file_is_of_kernel(const struct etl_file *file)
{
	for (unsigned i = 0; i < file->buffers->len; i++) {
		struct part part = { file, &g_array_index(file->buffers, struct etl_buffer, i) };
		g_autofree uint8_t *room = NULL;
		struct cursor in = load_part(&part, &room);

		for (struct etl_record record = before_first_record(&part);
		     etl_record_read(&in, &record);)
			if (record.form == FORM_KERNEL && record.group != GROUP_TRACE &&
			    record.group != GROUP_CONFIGURATION)
				return true;
	}
	return false;
}
