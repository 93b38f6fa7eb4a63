/* The bios that wait in one disk's queue, by their sectors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "record/sources/io/details.h"

enum {
	SECTOR_BYTES = 512
};

/* Some sectors, and why they are moved. */
struct disk_work {
	uint64_t sector;
	int64_t bytes;
	int64_t queued_ns;
	int64_t file_offset;
	int64_t cause_ns; /* when its thread did what makes it responsible; 0 if it queued this
			     itself */
	uint32_t file;	  /* a string of the trace */
	uint32_t tid;	  /* 0 if no bio was seen for these sectors */
	uint32_t stack;
	uint16_t cpu;
	uint8_t op;
	bool is_recorders;
};

struct queued_bios;

struct queued_bios *queued_bios_new(void);
void queued_bios_free(struct queued_bios *bios);

/* They come in order of time. One that no request takes is forgotten after a minute. */
void queued_bios_add(struct queued_bios *bios, const struct disk_work *bio);

/* Removes and returns the start of `range`, as far as that is of one bio, or of none. */
struct disk_work queued_bios_take(struct queued_bios *bios, struct disk_range range);
