/* XPRESS in its "plain LZ77" form, with which Windows compresses a trace's buffers. */
#pragma once

#include "base/cursor.h"

/* Bytes past `size` that `out` must have, and that may be written. */
#define XPRESS_SLACK 32

/* Returns how many bytes it made: fewer than `size` if the input ends early or is damaged. */
size_t xpress_expand(struct cursor in, uint8_t *out, size_t size);
