/* Credits delayed write-back to the threads that dirtied its pages. */
#pragma once

#include "record/sources/io/extents.h"
#include "record/sources/record.h"

/* `file` is a string of the trace. */
void write_back_note_dirtying(struct extents *dirty_pages, const struct event_record *event,
			      uint32_t file);

/* Cuts a bio of the page cache along the dirty ranges, and adds the parts to `bios`. */
void write_back_queue(struct extents *dirty_pages, const struct extent *bio,
		      const struct bio_detail *detail, struct extents *bios);
