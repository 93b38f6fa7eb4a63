/* Structs that are found by a pair of integers, and start as zeros. Adding one moves the others. */
#pragma once

#include <glib.h>

#include "base/id_map.h"

struct keyed {
	GArray *items; /* in the order in which they were added */
	size_t item_size;
	struct id_map places;
};

/* `clear`, which may be NULL, frees what an item holds. */
static inline struct keyed keyed_new(size_t item_size, GDestroyNotify clear)
{
	struct keyed keyed = { g_array_new(false, true, item_size), item_size };

	g_array_set_clear_func(keyed.items, clear);
	return keyed;
}

static inline void keyed_clear(struct keyed *keyed)
{
	g_array_unref(keyed->items);
	id_map_clear(&keyed->places);
}

/* NULL if there is none. */
static inline void *keyed_find(const struct keyed *keyed, uint64_t wide, uint32_t narrow)
{
	size_t place = id_map_get(&keyed->places, wide, narrow);

	return place ? keyed->items->data + (place - 1) * keyed->item_size : NULL;
}

/* Adds it if there is none. */
static inline void *keyed_get(struct keyed *keyed, uint64_t wide, uint32_t narrow)
{
	void *item = keyed_find(keyed, wide, narrow);
	size_t count = keyed->items->len;

	if (item)
		return item;
	g_array_set_size(keyed->items, count + 1);
	id_map_put(&keyed->places, wide, narrow, count + 1);
	return keyed->items->data + count * keyed->item_size;
}
