/*
 * Reads one lane of a program's pool. The program can change any byte at any moment, so each value
 * that leads to an address is copied once and checked.
 */
#pragma once

#include "base/cursor.h"
#include "provider/events/area.h"

enum {
	LANE_PREFETCH_BYTES = 1024
};

struct lane {
	struct area_lane *shared;
	uint8_t *ring;
	uint64_t ring_bytes;
	uint64_t position;
	uint64_t head;	   /* as of this round's start */
	uint64_t began;	   /* the position then */
	uint64_t released; /* what `shared->tail` was last set to */
	uint64_t stuck_at; /* the last record that was found unfinished, and when */
	int64_t stuck_since_ns;
	uint64_t lost; /* records that were damaged, or never finished */

	/* After LANE_HAS_RECORD: */
	struct area_record record;
	struct cursor rest; /* its parts */
	uint64_t size;

	/* For its reader: a record's first fields, and what they came to. The next is often alike.
	 */
	struct known_record {
		uint32_t inner_tid;
		uint32_t type_offset;
		uint32_t provider;
		uint32_t tid;
		uint32_t type;
	} known;
};

/* Whatever an earlier session left in it is skipped. */
void lane_open(struct lane *lane, struct area_lane *shared, uint8_t *ring, uint64_t ring_bytes);

void lane_begin_round(struct lane *lane);

enum lane_state {
	LANE_EMPTY,
	LANE_HAS_RECORD,
	LANE_BEING_WRITTEN,
};

/* The size of the record at `position`, with AREA_FILLER; or 0 if none has been committed there. */
static inline uint64_t lane_committed_size(const struct lane *lane, uint64_t position)
{
	uint64_t offset = position & (lane->ring_bytes - 1);
	uint64_t commit =
		__atomic_load_n((const uint64_t *)(lane->ring + offset), __ATOMIC_ACQUIRE);
	uint64_t size = commit & ((1 << AREA_SIZE_BITS) - 1);
	uint64_t bytes = size & ~(uint64_t)AREA_FILLER;

	return commit == area_commit(position, size) && bytes % 8 == 0 &&
			       bytes >= (size & AREA_FILLER ? 8 : sizeof(struct area_record)) &&
			       bytes <= lane->ring_bytes - offset && bytes <= lane->head - position
		       ? size
		       : 0;
}

static inline enum lane_state lane_take(struct lane *lane, uint64_t size)
{
	const uint8_t *bytes = lane->ring + (lane->position & (lane->ring_bytes - 1));

	__builtin_prefetch(bytes + LANE_PREFETCH_BYTES);
	memcpy(&lane->record, bytes, sizeof(lane->record));
	lane->rest = (struct cursor){ bytes + sizeof(lane->record), bytes + size };
	lane->size = size;
	return LANE_HAS_RECORD;
}

/* All of lane_peek(), whose usual case is inline. */
enum lane_state lane_seek(struct lane *lane, bool is_final);

/* With `is_final`, no unfinished record is waited for: its writer has died, or is too late. */
static inline enum lane_state lane_peek(struct lane *lane, bool is_final)
{
	uint64_t size =
		lane->position == lane->head ? 0 : lane_committed_size(lane, lane->position);

	return size && !(size & AREA_FILLER) ? lane_take(lane, size) : lane_seek(lane, is_final);
}

static inline void lane_step(struct lane *lane)
{
	lane->position += lane->size;
}

/* Gives back the room of what has been read. True if the lane is busy enough to look again soon. */
bool lane_end_round(struct lane *lane);
