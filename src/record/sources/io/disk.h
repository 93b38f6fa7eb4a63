/*
 * Matches each request that a disk is given to the bios that it was made of. It becomes a row for
 * each run of one file and one thread, so that the rows' bytes add up to the disk's.
 */
#pragma once

#include "record/holdings.h"
#include "record/sources/io/names.h"
#include "record/sources/record.h"

struct disk_source;

/* Borrows both. Unless it `is_whole_system`, what no traced thread caused gets no row. */
struct disk_source *disk_source_new(struct trace_writer *writer, struct names *names,
				    bool is_whole_system);
void disk_source_free(struct disk_source *source);

void disk_source_note_dirtying(struct disk_source *source, const struct event_record *event);

/* These take a RECORD_BIO and a RECORD_DISK_REQUEST. */
void disk_source_queue(struct disk_source *source, const struct record *record, uint32_t stack);
void disk_source_write(struct disk_source *source, const struct record *record);

/* Writes the requests that have not ended. */
void disk_source_finish(struct disk_source *source);

/* Its dirty pages will never be written, and a build leaves thousands of such files a minute. */
void disk_source_note_deletion(struct disk_source *source, uint64_t name, int64_t time_ns);

void disk_source_hold(const struct disk_source *source, struct holdings *holdings);
