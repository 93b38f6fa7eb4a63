/*
 * The rings that carry events, one for each CPU or few. They are read here rather than by libbpf,
 * which could not merge them by time, and would disturb the writer's cache after every record.
 */
#pragma once

#include "base/error.h"
#include "record/sources/record.h"

struct event_rings;

struct ring_plan {
	uint32_t count;
	uint32_t bytes; /* of each */
};

/* For about `wanted_bytes` in all, or if that is 0, for what suits the machine. */
struct ring_plan event_rings_plan(uint64_t wanted_bytes);

/* Makes the rings, and puts them in `map`, an array of maps. */
struct error *event_rings_open(struct ring_plan plan, int map, struct event_rings **out);
void event_rings_free(struct event_rings *rings);
DEFINE_AUTO(event_rings)

/* Has `epoll` report each wake-up that a BPF program forces. */
struct error *event_rings_watch(const struct event_rings *rings, int epoll);

uint64_t event_rings_free_bytes(const struct event_rings *rings);

/* Whether any is more than a quarter full. */
bool event_rings_are_filling(const struct event_rings *rings);

/*
 * The earliest record that is not later than `until_ns`; false if there is none. It stays valid
 * until the next call, and its room is given back by one that returns false, if not before.
 */
bool event_rings_next(struct event_rings *rings, int64_t until_ns, struct record *record);
