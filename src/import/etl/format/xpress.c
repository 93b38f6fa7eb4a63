#include "import/etl/format/xpress.h"

enum {
	SHORTEST_MATCH = 3,
	NO_NIBBLE = -1,
	STRIDE = 16,
};

/* Two long matches share one byte, of which the second finds its half in `nibble`. */
static inline size_t read_long_length(struct cursor *in, int *nibble)
{
	size_t length = (size_t)*nibble;

	if (*nibble == NO_NIBBLE) {
		length = cursor_u8(in);
		*nibble = (int)(length >> 4);
		length &= 15;
	} else {
		*nibble = NO_NIBBLE;
	}
	if (length < 15)
		return length + 7;
	length = cursor_u8(in);
	if (length < 255)
		return length + 15 + 7;
	return cursor_le16(in) ?: cursor_le32(in);
}

static inline void copy_match(uint8_t *to, size_t distance, size_t length)
{
	const uint8_t *from = to - distance;

	if (distance >= STRIDE) {
		for (size_t done = 0; done < length; done += STRIDE)
			memcpy(to + done, from + done, STRIDE);
		return;
	}
	if (distance >= sizeof(uint64_t)) {
		for (size_t done = 0; done < length; done += sizeof(uint64_t))
			memcpy(to + done, from + done, sizeof(uint64_t));
		return;
	}
	for (size_t done = 0; done < length; done++)
		to[done] = from[done];
}

size_t xpress_expand(struct cursor in, uint8_t *out, size_t size)
{
	uint64_t flags = 0; /* those that are left, from the top bit down, and then a 1 */
	int nibble = NO_NIBBLE;
	size_t made = 0;

	while (made < size && cursor_left(&in)) {
		if (!(flags << 1))
			flags = (uint64_t)cursor_le32(&in) << 32 | UINT64_C(1) << 31;
		size_t run = (size_t)__builtin_clzll(flags);
		size_t literals = MIN(MIN(run, size - made), cursor_left(&in));

		/* A copy of a fixed size costs less than a call, and a run is at most that long. */
		if (cursor_left(&in) >= XPRESS_SLACK)
			memcpy(out + made, in.at, XPRESS_SLACK);
		else
			memcpy(out + made, in.at, literals);
		cursor_bytes(&in, literals);
		made += literals;
		flags <<= run;
		if (!(flags << 1))
			continue;
		flags <<= 1;
		size_t match = cursor_le16(&in);
		size_t distance = (match >> 3) + 1;
		size_t length = (match & 7) < 7 ? match & 7 : read_long_length(&in, &nibble);

		if (in.failed || distance > made)
			break;
		length = MIN(length + SHORTEST_MATCH, size - made);
		copy_match(out + made, distance, length);
		made += length;
	}
	return made;
}
