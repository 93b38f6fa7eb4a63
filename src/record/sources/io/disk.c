#include "record/sources/io/disk.h"

#include "base/units.h"
#include "record/sources/io/write_back.h"
#include "trace/io_words.h"

#define LONGEST_QUEUED_NS (60 * NS_PER_S)
#define LONGEST_DIRTY_NS (1200 * NS_PER_S)

/* A deleted file may still be open, and be flushed. */
#define DIRTY_AFTER_DELETION_NS (5 * NS_PER_S)

enum {
	SECTOR_BYTES = 512,
};

struct disk {
	struct extents *bios; /* that wait in its queue, by operation */
	uint32_t name;
	uint32_t in_flight;
	/* The last bio that asked for a flush. The disk may get one before it and one after. */
	struct extent flush_cause;
};

struct request {
	struct disk *disk;
	GArray *parts; /* of struct extent */
	int64_t issued_ns;
	uint32_t depth;
	enum disk_op op;
};

struct disk_source {
	struct trace_writer *writer;
	struct names *names;
	bool is_whole_system;
	struct extents *dirty_pages; /* by file */
	/* Both by the kernel's address. It reuses those of requests, so they are kept. */
	GHashTable *disks;
	GHashTable *requests;
	/* The files that were deleted between the last two sweeps, and since: their times, by
	 * string. */
	GHashTable *deleted_earlier;
	GHashTable *deleted;
	int64_t swept_ns;
};

static const char *const op_words[] = {
	[DISK_OP_READ] = "read",
	[DISK_OP_WRITE] = "write",
	[DISK_OP_FLUSH] = "flush",
	[DISK_OP_DISCARD] = "discard",
};

static void free_disk(void *disk)
{
	extents_free(((struct disk *)disk)->bios);
	g_free(disk);
}

static void free_request(void *request)
{
	g_array_unref(((struct request *)request)->parts);
	g_free(request);
}

struct disk_source *disk_source_new(struct trace_writer *writer, struct names *names,
				    bool is_whole_system)
{
	struct disk_source *source = g_new(struct disk_source, 1);

	*source = (struct disk_source){ writer,
					names,
					is_whole_system,
					extents_new(LONGEST_DIRTY_NS),
					g_hash_table_new_full(NULL, NULL, NULL, free_disk),
					g_hash_table_new_full(NULL, NULL, NULL, free_request),
					g_hash_table_new(NULL, NULL),
					g_hash_table_new(NULL, NULL) };
	return source;
}

void disk_source_free(struct disk_source *source)
{
	g_hash_table_unref(source->deleted_earlier);
	g_hash_table_unref(source->deleted);
	g_hash_table_unref(source->requests);
	g_hash_table_unref(source->disks);
	extents_free(source->dirty_pages);
	g_free(source);
}

static struct disk *disk_at(struct disk_source *source, uint64_t address)
{
	struct disk *disk = g_hash_table_lookup(source->disks, GSIZE_TO_POINTER(address));

	if (!disk) {
		disk = g_new0(struct disk, 1);
		disk->bios = extents_new(LONGEST_QUEUED_NS);
		g_hash_table_insert(source->disks, GSIZE_TO_POINTER(address), disk);
	}
	return disk;
}

static struct request *request_at(struct disk_source *source, uint64_t address)
{
	struct request *request = g_hash_table_lookup(source->requests, GSIZE_TO_POINTER(address));

	if (!request) {
		request = g_new0(struct request, 1);
		request->parts = g_array_new(false, false, sizeof(struct extent));
		g_hash_table_insert(source->requests, GSIZE_TO_POINTER(address), request);
	}
	return request;
}

void disk_source_note_dirtying(struct disk_source *source, const struct event_record *event)
{
	write_back_note_dirtying(source->dirty_pages, event,
				 names_string(source->names, event->dirtying.name));
}

static bool is_of_deleted_file(const struct extent *pages, void *deleted)
{
	return pages->time_ns < (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(
					deleted, GUINT_TO_POINTER(pages->file)));
}

void disk_source_note_deletion(struct disk_source *source, uint64_t name, int64_t time_ns)
{
	if (time_ns - source->swept_ns > DIRTY_AFTER_DELETION_NS) {
		extents_remove_if(source->dirty_pages, is_of_deleted_file, source->deleted_earlier);
		g_hash_table_unref(source->deleted_earlier);
		source->deleted_earlier = source->deleted;
		source->deleted = g_hash_table_new(NULL, NULL);
		source->swept_ns = time_ns;
	}
	if (name >= FIXED_NAME_COUNT)
		g_hash_table_insert(source->deleted,
				    GUINT_TO_POINTER(names_string(source->names, name)),
				    GSIZE_TO_POINTER(time_ns));
}

void disk_source_queue(struct disk_source *source, const struct record *record, uint32_t stack)
{
	const struct event_record *event = record->event;
	const struct bio_detail *detail = &record->detail->bio;
	struct disk *disk = disk_at(source, detail->range.disk);
	bool is_traced = is_traced_id(event->tid);
	struct extent bio = {
		.space = detail->range.op,
		.start = detail->range.sector * SECTOR_BYTES,
		.bytes = detail->range.bytes,
		.time_ns = (int64_t)event->time_ns,
		.file_offset = detail->cache || detail->name >= FIXED_NAME_COUNT
				       ? detail->file_offset
				       : NO_OFFSET,
		.cause_ns = (int64_t)detail->inferred_ns,
		.file = is_traced ? names_string(source->names, detail->name) : 0,
		.pid = is_traced ? event->pid : 0,
		.tid = is_traced ? event->tid : 0,
		.stack = stack,
		.cpu = event->cpu,
		.is_recorders = detail->is_recorders,
	};

	if (detail->cache)
		write_back_queue(source->dirty_pages, &bio, detail, disk->bios);
	else if (is_traced)
		extents_add(disk->bios, &bio);
	if (detail->needs_flush)
		disk->flush_cause = bio;
}

static void gather_parts(struct request *request, uint64_t start, int64_t bytes)
{
	GArray *parts = request->parts;

	for (int64_t done = 0; done < bytes;) {
		struct extent part = extents_take(request->disk->bios, request->op,
						  start + (uint64_t)done, bytes - done);
		struct extent *last =
			parts->len ? &g_array_index(parts, struct extent, parts->len - 1) : NULL;

		done += part.bytes;
		/*
		 * Discards are merged even if they lie apart, and only the first one's place is
		 * given.
		 */
		if (last && (extent_continues(last, &part) ||
			     (request->op == DISK_OP_DISCARD && !part.tid))) {
			last->bytes += part.bytes;
			last->time_ns = MIN(last->time_ns, part.time_ns);
		} else {
			g_array_append_val(parts, part);
		}
	}
}

static void gather_flush(struct request *request)
{
	struct extent *cause = &request->disk->flush_cause;
	struct extent part = *cause;

	part.bytes = 0;
	part.file_offset = NO_OFFSET;
	g_array_append_val(request->parts, part);
	/* Only a bio with data can need another, after that is written. */
	*cause = cause->bytes ? part : (struct extent){ 0 };
	cause->time_ns = 0;
}

static void forget_parts(struct request *request)
{
	if (request->parts->len)
		request->disk->in_flight--;
	g_array_set_size(request->parts, 0);
}

/* It may be merged with others before it is issued again. */
static void requeue(struct request *request)
{
	for (unsigned i = 0; i < request->parts->len; i++) {
		const struct extent *part = &g_array_index(request->parts, struct extent, i);

		if (request->op == DISK_OP_FLUSH)
			request->disk->flush_cause = *part;
		else if (part->tid)
			extents_add(request->disk->bios, part);
	}
	forget_parts(request);
}

/* `outcome` is NULL for success. */
static void end_request(struct disk_source *source, struct request *request, int64_t end_ns,
			const char *outcome)
{
	struct trace_writer *writer = source->writer;
	bool is_first = true;

	for (unsigned i = 0; i < request->parts->len; i++) {
		const struct extent *part = &g_array_index(request->parts, struct extent, i);
		int64_t queued_ns = part->tid && part->time_ns ? part->time_ns : request->issued_ns;

		if (part->is_recorders || (!part->tid && !source->is_whole_system))
			continue;
		trace_write(writer, EVENT_DISK_IO,
			    queued_ns, [IO_DURATION] = end_ns - queued_ns, [IO_CPU] = part->cpu,
			    [IO_TID] = part->tid ?: OUTSIDE_PID, [IO_STACK] = part->stack,
			    [IO_OP] = trace_write_word(writer, op_words[request->op]),
			    [TRANSFER_DISK] = request->disk->name,
			    [TRANSFER_OFFSET] = part->bytes ? (int64_t)part->start : NOT_APPLICABLE,
			    [TRANSFER_BYTES] = part->bytes,
			    [TRANSFER_FILE] = part->file ?: trace_write_word(writer, FILE_OUTSIDE),
			    [TRANSFER_FILE_OFFSET] = part->file_offset,
			    [TRANSFER_QUEUED] = request->issued_ns - queued_ns,
			    [TRANSFER_DEPTH] = request->depth,
			    [TRANSFER_CAUSE_AGE] =
				    part->cause_ns ? MAX(queued_ns - part->cause_ns, 1) : 0,
			    [TRANSFER_IS_MERGED] = !is_first,
			    [TRANSFER_OUTCOME] = trace_write_word(writer, outcome));
		is_first = false;
	}
	forget_parts(request);
}

static void issue(struct disk_source *source, struct request *request, const struct record *record)
{
	const struct request_detail *detail = &record->detail->request;

	end_request(source, request, request->issued_ns, OUTCOME_UNFINISHED);
	request->disk = disk_at(source, detail->range.disk);
	request->disk->name = trace_write_string(source->writer, detail->disk_name);
	request->op = detail->range.op;
	if (request->op == DISK_OP_FLUSH)
		gather_flush(request);
	else
		gather_parts(request, detail->range.sector * SECTOR_BYTES, detail->range.bytes);
	request->disk->in_flight += request->parts->len > 0;
	request->issued_ns = (int64_t)record->event->time_ns;
	request->depth = request->disk->in_flight;
}

void disk_source_write(struct disk_source *source, const struct record *record)
{
	const struct request_detail *detail = &record->detail->request;
	struct request *request = request_at(source, detail->request);

	if (detail->step == REQUEST_ISSUED)
		issue(source, request, record);
	else if (detail->step == REQUEST_REQUEUED)
		requeue(request);
	else
		end_request(source, request, (int64_t)record->event->time_ns,
			    detail->has_failed ? "error" : NULL);
}

void disk_source_finish(struct disk_source *source)
{
	GHashTableIter each;
	struct request *request;

	for (g_hash_table_iter_init(&each, source->requests);
	     g_hash_table_iter_next(&each, NULL, (void **)&request);)
		end_request(source, request, request->issued_ns, OUTCOME_UNFINISHED);
}

void disk_source_hold(const struct disk_source *source, struct holdings *holdings)
{
	GHashTableIter each;
	const struct disk *disk;
	const struct request *request;

	extents_hold(source->dirty_pages, holdings);
	for (g_hash_table_iter_init(&each, source->disks);
	     g_hash_table_iter_next(&each, NULL, (void **)&disk);) {
		hold(holdings, FIELD_STRING, disk->name);
		extent_hold(&disk->flush_cause, holdings);
		extents_hold(disk->bios, holdings);
	}
	for (g_hash_table_iter_init(&each, source->requests);
	     g_hash_table_iter_next(&each, NULL, (void **)&request);)
		for (unsigned i = 0; i < request->parts->len; i++)
			extent_hold(&g_array_index(request->parts, struct extent, i), holdings);
}
