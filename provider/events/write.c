/* Puts an event in the pool of each session that wants it. */
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "fields.h"
#include "own_area.h"
#include "stack.h"

/* The usual way through an event is one function; the rare ones are kept out of it. */
#define FLATTENED __attribute__((flatten))

/* A recorder that has left its full pool alone for so long is taken to have been killed. */
#define ABANDON_AFTER_NS (60 * INT64_C(1000000000))

enum {
	PREFETCH_AHEAD_BYTES = 512
};

static PER_THREAD struct xlens_guid thread_activity;
static PER_THREAD bool has_activity;

struct draft {
	int64_t time_ns;
	uint32_t type;
	unsigned cpu;
	unsigned provider;
	unsigned parts;
	struct xlens_guid activities[2];
	size_t size; /* without a stack */
	struct payload payload;
};

struct room {
	uint8_t *bytes; /* NULL if there is none */
	uint64_t position;
};

static unsigned sessions_that_want(const struct area_provider *entry, unsigned level,
				   uint64_t keywords)
{
	unsigned sessions = entry ? area_slots_of(entry) : 0;

	for (unsigned left = sessions; left; left &= left - 1)
		if (!area_filter_passes(entry->filters[__builtin_ctz(left)], level, keywords))
			sessions &= ~(left & -left);
	return sessions;
}

FLATTENED EXPORTED int xlens_is_enabled(const struct xlens_provider *provider, unsigned level,
					uint64_t keywords)
{
	return sessions_that_want(own_entry(provider), level, keywords) != 0;
}

static void commit(uint8_t *bytes, uint64_t position, uint64_t size)
{
	__atomic_store_n((uint64_t *)bytes, area_commit(position, size), __ATOMIC_RELEASE);
}

static struct room take_room_in(struct area_lane *lane, uint8_t *ring, uint64_t ring_bytes,
				uint64_t size, uint64_t spare)
{
	uint64_t head = __atomic_load_n(&lane->head, __ATOMIC_RELAXED);
	uint64_t filler;

	do {
		uint64_t left = ring_bytes - (head & (ring_bytes - 1));
		uint64_t tail = __atomic_load_n(&lane->tail, __ATOMIC_ACQUIRE);

		filler = size > left ? left : 0;
		/* Signed, since after a preemption here the tail can have passed our head. */
		if ((int64_t)(head + filler + size + spare - tail) > (int64_t)ring_bytes)
			return (struct room){ 0 };
	} while (!__atomic_compare_exchange_n(&lane->head, &head, head + filler + size, false,
					      __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
	if (filler)
		commit(ring + (head & (ring_bytes - 1)), head, filler | AREA_FILLER);
	return (struct room){ ring + ((head + filler) & (ring_bytes - 1)), head + filler };
}

/* The last quarter of a lane is kept for events without stacks, which are given up first. */
static struct room take_room_for(unsigned slot, uint8_t *pool, unsigned cpu, uint64_t size,
				 bool has_stack)
{
	struct area_slot *shared = &own_area->slots[slot];
	uint64_t ring_bytes = __atomic_load_n(&shared->lane_bytes, __ATOMIC_RELAXED);
	unsigned lanes = own_area->lane_count;
	unsigned lane = cpu & (lanes - 1);

	return take_room_in(&shared->lanes[lane],
			    pool + (lane * AREA_POOL_BYTES >> __builtin_ctz(lanes)), ring_bytes,
			    size, has_stack ? ring_bytes / 4 : 0);
}

/* A full lane spills into the others. */
static RARE struct room take_room_anywhere(unsigned slot, unsigned cpu, uint64_t size,
					   bool has_stack)
{
	uint8_t *pool =
		__atomic_load_n(&own_pools[slot], __ATOMIC_ACQUIRE) ?: own_area_map_pool(slot);
	struct room room = { 0 };

	for (unsigned i = 0; pool && !room.bytes && i < own_area->lane_count; i++)
		room = take_room_for(slot, pool, cpu + i, size, has_stack);
	return room;
}

static struct room take_room(unsigned slot, unsigned cpu, uint64_t size, bool has_stack)
{
	uint8_t *pool = __atomic_load_n(&own_pools[slot], __ATOMIC_ACQUIRE);
	struct room room =
		pool ? take_room_for(slot, pool, cpu, size, has_stack) : (struct room){ 0 };

	return room.bytes ? room : take_room_anywhere(slot, cpu, size, has_stack);
}

static void count_loss(unsigned slot, enum area_loss loss)
{
	__atomic_add_fetch(&own_area->slots[slot].losses[loss], 1, __ATOMIC_RELAXED);
}

static RARE void abandon_if_dead(unsigned index, int64_t now_ns)
{
	struct area_slot *slot = &own_area->slots[index];

	if (now_ns - __atomic_load_n(&slot->heartbeat_ns, __ATOMIC_RELAXED) < ABANDON_AFTER_NS)
		return;
	for (unsigned i = 0; i < own_area->provider_count; i++)
		area_switch(&own_area->providers[i], index, false);
	__atomic_store_n(&slot->is_abandoned, true, __ATOMIC_RELEASE);
}

/* All but its commit and its stack. */
static void fill(uint8_t *out, const struct draft *draft, unsigned more_parts)
{
	struct area_record *record = (struct area_record *)out;

	/* The recorder's CPU had these lines last, and the next event's swap would wait for them.
	 */
	__builtin_prefetch(out + PREFETCH_AHEAD_BYTES, 1);
	record->time_ns = draft->time_ns;
	record->tid = own_tid;
	record->type = draft->type;
	record->cpu = (uint16_t)draft->cpu;
	record->payload_bytes = (uint16_t)draft->payload.size;
	record->provider = (uint8_t)draft->provider;
	record->parts = (uint8_t)(draft->parts | more_parts);
	out += sizeof(*record);
	if (draft->parts & AREA_PART_ACTIVITY)
		out = mempcpy(out, draft->activities, sizeof(draft->activities));
	payload_pack(&draft->payload, out);
}

static __attribute__((noinline)) bool write_with_stack(unsigned slot, const struct draft *draft,
						       const void *return_address)
{
	struct area_stack stack = { .return_address = (uintptr_t)return_address };

	stack_take_registers(&stack);
	uint64_t size = draft->size + stack_plan(&stack);
	struct room room = take_room(slot, draft->cpu, size, true);

	if (!room.bytes)
		return false;
	fill(room.bytes, draft, AREA_PART_STACK);
	stack_copy(&stack, room.bytes + draft->size);
	commit(room.bytes, room.position, size);
	return true;
}

static bool write_bare(unsigned slot, const struct draft *draft, bool has_lost_stack)
{
	struct room room = take_room(slot, draft->cpu, draft->size, false);

	if (!room.bytes) {
		count_loss(slot, AREA_LOST_EVENTS);
		abandon_if_dead(slot, draft->time_ns);
		return false;
	}
	if (has_lost_stack)
		count_loss(slot, AREA_LOST_STACKS);
	fill(room.bytes, draft, has_lost_stack ? AREA_PART_LOST_STACK : 0);
	commit(room.bytes, room.position, draft->size);
	return true;
}

static void add_activities(struct draft *draft)
{
	const struct payload *payload = &draft->payload;

	if (!has_activity && !payload->activity && !payload->related_activity)
		return;
	draft->activities[0] = payload->activity ? *payload->activity : thread_activity;
	draft->activities[1] =
		payload->related_activity ? *payload->related_activity : (struct xlens_guid){ 0 };
	draft->parts = AREA_PART_ACTIVITY;
	draft->size += sizeof(draft->activities);
}

/* False if it is past a limit. */
static bool prepare(struct draft *draft, const struct area_provider *entry,
		    struct xlens_event *event, const struct xlens_field *fields)
{
	uint32_t type = __atomic_load_n(&event->type, __ATOMIC_ACQUIRE);

	payload_measure(&draft->payload, fields);
	if (draft->payload.size > AREA_MOST_PAYLOAD_BYTES)
		return false;
	if (!type)
		__atomic_store_n(&event->type, type = type_define(own_area, event, fields),
				 __ATOMIC_RELEASE);
	if (!own_tid)
		own_tid = (uint32_t)gettid();
	draft->type = type;
	draft->cpu = (unsigned)sched_getcpu();
	draft->provider = (unsigned)(entry - own_area->providers);
	draft->parts = 0;
	draft->size = sizeof(struct area_record) + area_padded(draft->payload.size);
	add_activities(draft);
	draft->time_ns = own_clock_ns();
	return type;
}

static __attribute__((noinline)) int write_to_each(const struct area_provider *entry,
						   unsigned sessions, const struct draft *draft,
						   const void *return_address)
{
	int failure = 0;

	for (; sessions; sessions &= sessions - 1) {
		unsigned slot = (unsigned)__builtin_ctz(sessions);
		bool takes_stack = entry->filters[slot].takes_stacks;

		if (!(takes_stack && write_with_stack(slot, draft, return_address)) &&
		    !write_bare(slot, draft, takes_stack))
			failure = ENOBUFS;
	}
	return failure;
}

FLATTENED EXPORTED int xlens_write(const struct xlens_provider *provider, struct xlens_event *event,
				   const struct xlens_field *fields)
{
	const struct area_provider *entry = own_entry(provider);
	unsigned sessions = sessions_that_want(entry, event->level, event->keywords);
	struct draft draft;

	if (!sessions)
		return 0;
	if (!prepare(&draft, entry, event, fields)) {
		for (; sessions; sessions &= sessions - 1)
			count_loss((unsigned)__builtin_ctz(sessions), AREA_OVERSIZED);
		return EMSGSIZE;
	}
	unsigned slot = (unsigned)__builtin_ctz(sessions);

	if ((sessions & (sessions - 1)) || entry->filters[slot].takes_stacks)
		return write_to_each(entry, sessions, &draft, __builtin_return_address(0));
	return write_bare(slot, &draft, false) ? 0 : ENOBUFS;
}

/* No two threads that run at one time have the same tid, unless they are in different containers.
 */
EXPORTED struct xlens_guid xlens_new_activity(void)
{
	static uint32_t count;
	uint32_t number = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
	uint64_t now_ns = __builtin_bswap64((uint64_t)own_clock_ns());

	if (!own_tid)
		own_tid = (uint32_t)gettid();
	struct xlens_guid activity = { number, (uint16_t)(own_tid >> 16), (uint16_t)own_tid };

	memcpy(activity.data4, &now_ns, sizeof(now_ns));
	return activity;
}

EXPORTED struct xlens_guid xlens_set_activity(const struct xlens_guid *activity)
{
	static const struct xlens_guid none;
	struct xlens_guid former = thread_activity;

	thread_activity = activity ? *activity : none;
	has_activity = memcmp(&thread_activity, &none, sizeof(none)) != 0;
	return former;
}
