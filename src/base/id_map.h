/*
 * A hash map from a pair of integers to a nonzero id, for look-ups made per event or per frame,
 * where GHashTable's boxed keys would cost more than the work. Zero-initialise it to start.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_map_entry {
	uint64_t wide;
	uint32_t narrow;
	uint32_t id;
};

struct id_map {
	struct id_map_entry *entries;
	size_t capacity; /* a power of two */
	size_t count;
};

static inline size_t id_map_home(const struct id_map *map, uint64_t wide, uint32_t narrow)
{
	uint64_t hash = (wide ^ (wide >> 32) ^ ((uint64_t)narrow << 27)) * 0x9e3779b97f4a7c15ULL;

	return hash >> (64 - __builtin_ctzl(map->capacity));
}

static inline struct id_map_entry *id_map_probe(const struct id_map *map, uint64_t wide,
						uint32_t narrow)
{
	for (size_t i = id_map_home(map, wide, narrow);; i++) {
		struct id_map_entry *entry = &map->entries[i & (map->capacity - 1)];

		if (!entry->id || (entry->wide == wide && entry->narrow == narrow))
			return entry;
	}
}

/* Starts to fetch what a look-up will need, so that several can wait for memory at once. */
static inline void id_map_prefetch(const struct id_map *map, uint64_t wide, uint32_t narrow)
{
	if (map->count)
		__builtin_prefetch(&map->entries[id_map_home(map, wide, narrow)]);
}

/* Returns 0 if the key is absent. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t wide, uint32_t narrow)
{
	return map->count ? id_map_probe(map, wide, narrow)->id : 0;
}

void id_map_put(struct id_map *map, uint64_t wide, uint32_t narrow, uint32_t id);

/* The same for a map that only saves work: at 32 MB it forgets everything and starts again. */
void id_map_cache(struct id_map *map, uint64_t wide, uint32_t narrow, uint32_t id);

/* Removes the entries whose ids fail the test. */
void id_map_keep(struct id_map *map, bool (*is_kept)(const void *context, uint32_t id),
		 const void *context);

/* Frees the entries and leaves an empty map. */
void id_map_clear(struct id_map *map);

#define AUTO_ID_MAP __attribute__((cleanup(id_map_clear))) struct id_map
