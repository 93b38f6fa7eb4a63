#include "record/sources/io/disk.h"

#include "record/sources/io/queued_bios.h"
#include "trace/io_words.h"

struct disk {
	struct queued_bios *bios;
	uint32_t name;
	uint32_t in_flight;
	/* The last bio that asked for a flush. The disk may get one before it and one after. */
	struct disk_work flush_cause;
};

struct request {
	struct disk *disk;
	GArray *parts; /* of struct disk_work */
	int64_t issued_ns;
	uint32_t depth;
	bool is_requeued;
};

struct disk_source {
	struct trace_writer *writer;
	struct names *names;
	bool is_whole_system;
	/* Both by the kernel's address. It uses those of requests again and again, so they are
	 * kept. */
	GHashTable *disks;
	GHashTable *requests;
};

static const char *const op_words[] = {
	[DISK_OP_READ] = "read",
	[DISK_OP_WRITE] = "write",
	[DISK_OP_FLUSH] = "flush",
	[DISK_OP_DISCARD] = "discard",
};

static void free_disk(void *disk)
{
	queued_bios_free(((struct disk *)disk)->bios);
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

	*source = (struct disk_source){ writer, names, is_whole_system,
					g_hash_table_new_full(NULL, NULL, NULL, free_disk),
					g_hash_table_new_full(NULL, NULL, NULL, free_request) };
	return source;
}

void disk_source_free(struct disk_source *source)
{
	g_hash_table_unref(source->requests);
	g_hash_table_unref(source->disks);
	g_free(source);
}

static struct disk *disk_at(struct disk_source *source, uint64_t address)
{
	struct disk *disk = g_hash_table_lookup(source->disks, GSIZE_TO_POINTER(address));

	if (!disk) {
		disk = g_new0(struct disk, 1);
		disk->bios = queued_bios_new();
		g_hash_table_insert(source->disks, GSIZE_TO_POINTER(address), disk);
	}
	return disk;
}

static struct request *request_at(struct disk_source *source, uint64_t address)
{
	struct request *request = g_hash_table_lookup(source->requests, GSIZE_TO_POINTER(address));

	if (!request) {
		request = g_new0(struct request, 1);
		request->parts = g_array_new(false, false, sizeof(struct disk_work));
		g_hash_table_insert(source->requests, GSIZE_TO_POINTER(address), request);
	}
	return request;
}

void disk_source_queue(struct disk_source *source, const struct record *record, uint32_t stack)
{
	const struct event_record *event = record->event;
	const struct bio_detail *detail = &record->detail->bio;
	struct disk *disk = disk_at(source, detail->range.disk);
	struct disk_work bio = {
		.sector = detail->range.sector,
		.bytes = detail->range.bytes,
		.queued_ns = (int64_t)event->time_ns,
		.file_offset = detail->file_offset,
		.cause_ns = (int64_t)detail->inferred_ns,
		.file = names_string(source->names, detail->name),
		.tid = event->tid,
		.stack = stack,
		.cpu = event->cpu,
		.op = detail->range.op,
		.is_recorders = detail->is_recorders,
	};

	queued_bios_add(disk->bios, &bio);
	if (detail->needs_flush)
		disk->flush_cause = bio;
}

static bool continues(const struct disk_work *last, const struct disk_work *next)
{
	return last->file == next->file && last->tid == next->tid && last->stack == next->stack &&
	       !last->cause_ns == !next->cause_ns &&
	       next->file_offset == (last->file_offset == NO_OFFSET
					     ? NO_OFFSET
					     : last->file_offset + last->bytes);
}

static void gather_parts(struct request *request, struct disk_range range)
{
	GArray *parts = request->parts;

	while (range.bytes) {
		struct disk_work part = queued_bios_take(request->disk->bios, range);
		struct disk_work *last =
			parts->len ? &g_array_index(parts, struct disk_work, parts->len - 1) : NULL;

		range.sector += (uint64_t)part.bytes / SECTOR_BYTES;
		range.bytes -= part.bytes;
		/* Discards are merged even if they lie apart, and only the first one's place is
		 * given. */
		if (last &&
		    (continues(last, &part) || (range.op == DISK_OP_DISCARD && !part.tid))) {
			last->bytes += part.bytes;
			last->queued_ns = MIN(last->queued_ns, part.queued_ns);
		} else {
			g_array_append_val(parts, part);
		}
	}
}

static void gather_flush(struct request *request)
{
	struct disk_work *cause = &request->disk->flush_cause;
	struct disk_work part = *cause;

	part.op = DISK_OP_FLUSH;
	part.bytes = 0;
	part.file_offset = NO_OFFSET;
	g_array_append_val(request->parts, part);
	/* Only a bio with data can need another, after that is written. */
	*cause = cause->bytes ? part : (struct disk_work){ 0 };
	cause->queued_ns = 0;
}

/* `outcome` is NULL for success. */
static void end_request(struct disk_source *source, struct request *request, int64_t end_ns,
			const char *outcome)
{
	struct trace_writer *writer = source->writer;
	bool is_first = true;

	for (unsigned i = 0; i < request->parts->len; i++) {
		const struct disk_work *part = &g_array_index(request->parts, struct disk_work, i);
		int64_t queued_ns =
			part->tid && part->queued_ns ? part->queued_ns : request->issued_ns;

		if (part->is_recorders || (!part->tid && !source->is_whole_system))
			continue;
		trace_write(writer, EVENT_DISK_IO,
			    queued_ns, [IO_DURATION] = end_ns - queued_ns, [IO_CPU] = part->cpu,
			    [IO_TID] = part->tid ?: OUTSIDE_PID, [IO_STACK] = part->stack,
			    [IO_OP] = trace_write_word(writer, op_words[part->op]),
			    [TRANSFER_DISK] = request->disk->name,
			    [TRANSFER_OFFSET] = part->bytes ? (int64_t)part->sector * SECTOR_BYTES
							    : NOT_APPLICABLE,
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
	if (request->parts->len)
		request->disk->in_flight--;
	request->is_requeued = false;
	g_array_set_size(request->parts, 0);
}

static void issue(struct disk_source *source, struct request *request, const struct record *record)
{
	const struct request_detail *detail = &record->detail->request;

	if (!request->is_requeued) {
		end_request(source, request, request->issued_ns, OUTCOME_UNFINISHED);
		request->disk = disk_at(source, detail->range.disk);
		request->disk->name = trace_write_string(source->writer, detail->disk_name);
		if (detail->range.op == DISK_OP_FLUSH)
			gather_flush(request);
		else
			gather_parts(request, detail->range);
		request->disk->in_flight += request->parts->len > 0;
	}
	request->is_requeued = false;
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
		request->is_requeued = request->parts->len > 0;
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
