#include "base/id_map.h"

#include <glib.h>

enum {
	MOST_CACHED = 1390000
}; /* just under two thirds of 2^21 entries */

static void grow(struct id_map *map)
{
	struct id_map larger = { .capacity = MAX(map->capacity * 2, 64), .count = map->count };

	larger.entries = g_new0(struct id_map_entry, larger.capacity);
	for (size_t i = 0; i < map->capacity; i++) {
		const struct id_map_entry *entry = &map->entries[i];

		if (entry->id)
			*id_map_probe(&larger, entry->wide, entry->narrow) = *entry;
	}
	g_free(map->entries);
	*map = larger;
}

void id_map_put(struct id_map *map, uint64_t wide, uint32_t narrow, uint32_t id)
{
	if (map->count * 3 >= map->capacity * 2)
		grow(map);
	struct id_map_entry *entry = id_map_probe(map, wide, narrow);

	map->count += !entry->id;
	*entry = (struct id_map_entry){ wide, narrow, id };
}

void id_map_cache(struct id_map *map, uint64_t wide, uint32_t narrow, uint32_t id)
{
	if (map->count >= MOST_CACHED)
		id_map_clear(map);
	id_map_put(map, wide, narrow, id);
}

void id_map_keep(struct id_map *map, bool (*is_kept)(const void *context, uint32_t id),
		 const void *context)
{
	struct id_map kept = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < map->capacity; i++)
		count += map->entries[i].id && is_kept(context, map->entries[i].id);
	/* At full size at once, or entries in the order of their hashes would pile up. */
	while (count && count * 3 >= kept.capacity * 2)
		grow(&kept);
	for (size_t i = 0; i < map->capacity; i++) {
		const struct id_map_entry *entry = &map->entries[i];

		if (entry->id && is_kept(context, entry->id))
			id_map_put(&kept, entry->wide, entry->narrow, entry->id);
	}
	g_free(map->entries);
	*map = kept;
}

void id_map_clear(struct id_map *map)
{
	g_free(map->entries);
	*map = (struct id_map){ 0 };
}
