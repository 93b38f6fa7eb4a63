/*
 * Reads one lane of a program's pool. The program can change any byte at any moment, so each value
 * that leads to an address is copied once and checked.
 */
#pragma once

#include "base/cursor.h"
#include "provider/events/area.h"

struct lane {
	struct area_lane *shared;
	uint8_t *ring;
	uint64_t ring_bytes;
	uint64_t position;
	uint64_t head;	   /* as of this round's start */
	uint64_t began;	   /* the position then */
	uint64_t released; /* what `shared->tail` was last set to */
	int64_t stuck_since_ns;
	uint64_t lost; /* records that were damaged, or never finished */

	/* After LANE_HAS_RECORD: */
	struct area_record record;
	struct cursor rest; /* its parts */
	uint64_t size;
};

/* Whatever an earlier session left in it is skipped. */
void lane_open(struct lane *lane, struct area_lane *shared, uint8_t *ring, uint64_t ring_bytes);

void lane_begin_round(struct lane *lane);

enum lane_state {
	LANE_EMPTY,
	LANE_HAS_RECORD,
	LANE_BEING_WRITTEN,
};

/* With `is_final`, no unfinished record is waited for: its writer has died, or is too late. */
enum lane_state lane_peek(struct lane *lane, bool is_final);

static inline void lane_step(struct lane *lane)
{
	lane->position += lane->size;
}

/* Gives back the room of what has been read. True if the lane is busy enough to look again soon. */
bool lane_end_round(struct lane *lane);
