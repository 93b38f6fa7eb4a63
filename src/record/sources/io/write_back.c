#include "record/sources/io/write_back.h"

#include <glib.h>

void write_back_note_dirtying(struct extents *dirty_pages, const struct event_record *event,
			      uint32_t file)
{
	const struct dirtying *dirtying = &event->dirtying;
	struct extent pages = {
		.space = dirtying->cache,
		.start = (uint64_t)dirtying->index * PAGE_BYTES,
		.bytes = (int64_t)PAGE_BYTES << dirtying->order,
		.time_ns = (int64_t)event->time_ns,
		.file_offset = (int64_t)dirtying->index * PAGE_BYTES,
		.file = file,
		.pid = event->pid,
		.tid = event->tid,
		.is_recorders = dirtying->is_recorders,
	};

	extents_replace(dirty_pages, &pages);
}

/* A process that writes back its own pages needs no inference, and keeps its stack. */
static struct extent credit(struct extent part, bool has_path, const struct extent *dirty)
{
	if (!dirty->tid) {
		part.file_offset = has_path ? part.file_offset : NO_OFFSET;
		return part;
	}
	part.file = dirty->file;
	part.is_recorders = dirty->is_recorders;
	if (part.pid != dirty->pid) {
		part.pid = dirty->pid;
		part.tid = dirty->tid;
		part.cause_ns = dirty->time_ns;
		part.stack = 0;
	}
	return part;
}

/* If the bio's pages lie apart in their file, the first has to stand for all. */
void write_back_queue(struct extents *dirty_pages, const struct extent *bio,
		      const struct bio_detail *detail, struct extents *bios)
{
	for (int64_t done = 0; done < bio->bytes;) {
		struct extent dirty = extents_take(
			dirty_pages, detail->cache, (uint64_t)(bio->file_offset + done),
			detail->is_in_one_piece ? bio->bytes - done : MIN(bio->bytes, PAGE_BYTES));
		struct extent part = credit(
			extent_part(*bio, done,
				    detail->is_in_one_piece ? done + dirty.bytes : bio->bytes),
			detail->name >= FIXED_NAME_COUNT, &dirty);

		if (part.tid)
			extents_add(bios, &part);
		done += part.bytes;
	}
}
