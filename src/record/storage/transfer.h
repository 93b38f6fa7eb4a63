/* Copies parts of one file into another on a thread of its own, while the recording goes on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct file_part {
	uint64_t offset;
	uint64_t bytes;
};

struct transfer;

/*
 * Takes `parts`, an array of struct file_part, which go one after the other from `offset` on. It
 * leaves both files' positions alone. `to` must stay open until the end.
 */
struct transfer *transfer_begin(int from, GArray *parts, int to, uint64_t offset);

bool transfer_is_done(const struct transfer *transfer);

/* Waits for it, and frees it. */
struct error *transfer_end(struct transfer *transfer);

uint64_t file_parts_bytes(const GArray *parts);
