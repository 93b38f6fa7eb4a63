#include "record/providers/lane.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/units.h"

/* A writer that takes longer has been stopped, or has left by longjmp() from a signal handler. */
#define GIVE_UP_AFTER_NS NS_PER_S

enum {
	LARGEST_RECORD = 2 * AREA_MOST_STACK_BYTES + 2 * AREA_MOST_PAYLOAD_BYTES,
	RELEASE_STEP_BYTES = 256 << 10,
};

static void release(struct lane *lane, uint64_t position)
{
	__atomic_store_n(&lane->shared->tail, lane->released = position, __ATOMIC_RELEASE);
}

static uint64_t read_head(const struct lane *lane)
{
	return __atomic_load_n(&lane->shared->head, __ATOMIC_ACQUIRE) & ~UINT64_C(7);
}

void lane_open(struct lane *lane, struct area_lane *shared, uint8_t *ring, uint64_t ring_bytes)
{
	*lane = (struct lane){ shared, ring, ring_bytes };
	lane->position = lane->head = lane->began = read_head(lane);
	release(lane, lane->position);
}

void lane_begin_round(struct lane *lane)
{
	lane->head = read_head(lane);
	if (lane->head - lane->position > lane->ring_bytes) { /* no writer of ours does that */
		lane->lost++;
		release(lane, lane->position = lane->head);
	}
	lane->began = lane->position;
}

static bool give_up(struct lane *lane, bool is_final)
{
	int64_t now_ns = clock_now_ns();
	uint64_t from = lane->position;

	if (!lane->stuck_since_ns || lane->stuck_at != from) {
		lane->stuck_at = from;
		lane->stuck_since_ns = now_ns;
	}
	if (!is_final && now_ns - lane->stuck_since_ns < GIVE_UP_AFTER_NS)
		return false;
	do
		lane->position += 8;
	while (lane->position != lane->head && !lane_committed_size(lane, lane->position) &&
	       lane->position - from < LARGEST_RECORD);
	if (lane->position - from >= LARGEST_RECORD)
		lane->position = lane->head;
	lane->lost += !is_final;
	return true;
}

enum lane_state lane_seek(struct lane *lane, bool is_final)
{
	while (lane->position != lane->head) {
		uint64_t size = lane_committed_size(lane, lane->position);

		if (!size && !give_up(lane, is_final))
			return LANE_BEING_WRITTEN;
		if (size && !(size & AREA_FILLER))
			return lane_take(lane, size);
		lane->position += size & ~(uint64_t)AREA_FILLER;
	}
	return LANE_EMPTY;
}

/* The whole pages between two positions, which no writer may have yet. */
static void free_pages(const struct lane *lane, uint64_t from, uint64_t to)
{
	for (from = (from + AREA_PAGE_BYTES - 1) & -(uint64_t)AREA_PAGE_BYTES;
	     (int64_t)(to - from) > 0;) {
		uint64_t offset = from & (lane->ring_bytes - 1);
		uint64_t size = MIN(to - from, lane->ring_bytes - offset);

		madvise(lane->ring + offset, size, MADV_REMOVE);
		from += size;
	}
}

/* A slow lane's pages are freed, or it would in time take all its memory. A fast one needs them. */
bool lane_end_round(struct lane *lane)
{
	uint64_t step = MIN(RELEASE_STEP_BYTES, lane->ring_bytes / 16);
	bool is_busy = lane->head - lane->began >= step;
	uint64_t page = lane->position & -(uint64_t)AREA_PAGE_BYTES;

	if (is_busy) {
		release(lane, lane->position);
	} else if ((int64_t)(page - lane->released) >= (int64_t)step) {
		free_pages(lane, lane->released, page);
		release(lane, page);
	}
	return is_busy;
}
