#include "record/providers/lane.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/units.h"

/* A writer that takes longer has been stopped, or has left by longjmp() from a signal handler. */
#define GIVE_UP_AFTER_NS NS_PER_S

enum {
	LARGEST_RECORD = 2 * AREA_MOST_STACK_BYTES + 2 * AREA_MOST_PAYLOAD_BYTES,
	RELEASE_STEP_BYTES = 256 << 10,
	PREFETCH_AHEAD_BYTES = 512,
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

/* The size of the record at `position`, with AREA_FILLER; or 0 if none has been committed there. */
static uint64_t committed_size(const struct lane *lane, uint64_t position)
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

static bool give_up(struct lane *lane, bool is_final)
{
	int64_t now_ns = clock_now_ns();
	uint64_t from = lane->position;

	lane->stuck_since_ns = lane->stuck_since_ns ?: now_ns;
	if (!is_final && now_ns - lane->stuck_since_ns < GIVE_UP_AFTER_NS)
		return false;
	do
		lane->position += 8;
	while (lane->position != lane->head && !committed_size(lane, lane->position) &&
	       lane->position - from < LARGEST_RECORD);
	if (lane->position - from >= LARGEST_RECORD)
		lane->position = lane->head;
	lane->lost += !is_final;
	lane->stuck_since_ns = 0;
	return true;
}

enum lane_state lane_peek(struct lane *lane, bool is_final)
{
	while (lane->position != lane->head) {
		uint64_t size = committed_size(lane, lane->position);
		const uint8_t *bytes = lane->ring + (lane->position & (lane->ring_bytes - 1));

		if (!size) {
			if (!give_up(lane, is_final))
				return LANE_BEING_WRITTEN;
			continue;
		}
		lane->stuck_since_ns = 0;
		if (size & AREA_FILLER) {
			lane->position += size - AREA_FILLER;
			continue;
		}
		__builtin_prefetch(bytes + PREFETCH_AHEAD_BYTES);
		memcpy(&lane->record, bytes, sizeof(lane->record));
		lane->rest = cursor_over(bytes + sizeof(lane->record), size - sizeof(lane->record));
		lane->size = size;
		return LANE_HAS_RECORD;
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
