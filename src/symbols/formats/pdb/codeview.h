/* What the records of all of a PDB's streams have in common. */
#pragma once

#include "base/sorted.h"
#include "symbols/formats/pdb/msf.h"

/* Code is known by its *place*: its section's number, from 1, above its offset in that section. */
static inline uint64_t codeview_place(uint16_t section, uint32_t offset)
{
	return (uint64_t)section << 32 | offset;
}

static inline uint64_t codeview_read_place(struct cursor *in)
{
	uint32_t offset = cursor_le32(in);

	return codeview_place(cursor_le16(in), offset);
}

/* The first member of the elements of sorted arrays. */
struct extent {
	uint64_t start;
	uint32_t size;
	uint32_t order; /* of several with one start, a search finds the least */
};

static inline int compare_extents(const void *a, const void *b)
{
	const struct extent *left = a;
	const struct extent *right = b;

	return COMPARE(left->start, right->start) ?: COMPARE(right->order, left->order);
}

static inline bool extent_holds(const struct extent *extent, uint64_t place)
{
	return place - extent->start < extent->size;
}

static inline void *extent_find(GArray *extents, uint64_t place)
{
	struct extent *extent = sorted_floor(extents, place);

	return extent && extent_holds(extent, place) ? extent : NULL;
}

struct codeview_record {
	uint16_t kind;
	struct cursor body;
};

/* False at the end, and at damage, which fails `in`. */
static inline bool codeview_next(struct cursor *in, struct codeview_record *record)
{
	if (!cursor_left(in))
		return false;
	uint16_t size = cursor_le16(in);

	record->body = cursor_slice(in, size);
	record->kind = cursor_le16(&record->body);
	if (record->body.failed)
		cursor_fail(in);
	return !in->failed;
}

/* Its kind is 0 if there is none. */
static inline struct codeview_record codeview_record_at(struct msf_stream stream, uint32_t offset,
							GByteArray *spill)
{
	uint64_t size = msf_read_number(stream, offset, sizeof(uint16_t));
	struct codeview_record record = {
		.body = msf_read(stream, offset + sizeof(uint16_t), size, spill),
	};

	record.kind = cursor_le16(&record.body);
	return record;
}

/* Steps over the padding that follows `size` bytes, which the last record may lack. */
static inline void codeview_align(struct cursor *in, size_t size)
{
	cursor_bytes(in, MIN(-size % 4, cursor_left(in)));
}
