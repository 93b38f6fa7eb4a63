/*
 * Checked reading of untrusted little-endian bytes. A read past the end yields zero and sets
 * `failed`, so a parser checks once per record, before it uses the values.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	const uint8_t *start = bytes;

	return (struct cursor){ .at = start, .end = start ? start + size : NULL };
}

static inline struct cursor cursor_over_bytes(GBytes *bytes)
{
	return cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline size_t cursor_left(const struct cursor *in)
{
	return (size_t)(in->end - in->at);
}

static inline bool cursor_is_zeros(struct cursor in)
{
	return !cursor_left(&in) ||
	       (!*in.at && memcmp(in.at, in.at + 1, cursor_left(&in) - 1) == 0);
}

static inline void cursor_fail(struct cursor *in)
{
	in->at = in->end;
	in->failed = true;
}

/* Steps over `size` bytes and returns them, or NULL if there are fewer. */
static inline const uint8_t *cursor_bytes(struct cursor *in, uint64_t size)
{
	const uint8_t *bytes = in->at;

	if (size > cursor_left(in)) {
		cursor_fail(in);
		return NULL;
	}
	if (size)
		in->at += size;
	return bytes;
}

/* Steps over `size` bytes and returns a cursor over just those. */
static inline struct cursor cursor_slice(struct cursor *in, uint64_t size)
{
	struct cursor slice = cursor_over(cursor_bytes(in, size), size);

	slice.failed = in->failed;
	return slice;
}

/* An unsigned integer of `size` bytes, at most eight. */
static inline uint64_t cursor_le(struct cursor *in, size_t size)
{
	const uint8_t *bytes = cursor_bytes(in, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
	return (uint8_t)cursor_le(in, 1);
}

static inline uint16_t cursor_le16(struct cursor *in)
{
	return (uint16_t)cursor_le(in, 2);
}

static inline uint32_t cursor_le32(struct cursor *in)
{
	return (uint32_t)cursor_le(in, 4);
}

static inline uint64_t cursor_le64(struct cursor *in)
{
	return cursor_le(in, 8);
}

static inline uint64_t cursor_leb128(struct cursor *in, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		uint8_t byte = *in->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift + 7 < 64)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
	cursor_fail(in);
	return 0;
}

static inline uint64_t cursor_uleb(struct cursor *in)
{
	return cursor_leb128(in, false);
}

static inline int64_t cursor_sleb(struct cursor *in)
{
	return (int64_t)cursor_leb128(in, true);
}

/* A string that ends in NUL, in place; "" if there is none. */
static inline const char *cursor_string(struct cursor *in)
{
	const uint8_t *nul = cursor_left(in) ? memchr(in->at, 0, cursor_left(in)) : NULL;

	if (!nul) {
		cursor_fail(in);
		return "";
	}
	const char *text = (const char *)in->at;

	in->at = nul + 1;
	return text;
}
