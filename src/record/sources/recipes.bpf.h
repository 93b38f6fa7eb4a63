/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Looks for the current stack among those that the recorder has walked. */
#pragma once

#include "record/sources/recipe_book.h"
#include "record/sources/rings.bpf.h"
#include "record/sources/x86_64.bpf.h"

/* The programs that ask. The first three run with interrupts off. */
enum site {
	SITE_SWITCH = 1,
	SITE_WAKING,
	SITE_WAKING_NEW,
	SITE_BIO,
	SITE_PASSED_BIO,
	SITE_CALL,
	SITE_RING_SUBMISSION,
	SITE_SOFT_FAULT,
	SITE_COUNT,
};

enum {
	MISS_COUNTERS = 256,
	/* A stack that still misses after this many times is one that cannot be remembered. */
	HOPELESS_MISSES = 64,
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct recipe_book);
} recipe_book SEC(".maps");

struct recipe_search {
	__u64 base; /* the user stack pointer, which offsets count from */
	__u32 is_for_kernel;
	__u32 position; /* of the recipe being tried */
	__u32 matched;	/* of its comparisons */
	__s32 window_offset;
	__u32 window_bytes;
	__u32 wants_recorder; /* a recipe would soon pay for the wake-up */
	__u64 places[PLACE_COUNT + MOST_KERNEL_STACK_BYTES / 8];
	struct {
		__u32 hash;
		__u32 count; /* in a row */
	} misses[MISS_COUNTERS];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SITE_COUNT - SITE_WAKING_NEW);
	__type(key, __u32);
	__type(value, struct recipe_search);
} recipe_searches SEC(".maps");

/*
 * A program that can be interrupted has a place of its own. The kernel never runs one twice at once
 * on a CPU.
 */
static __always_inline struct recipe_search *search_of(enum site site)
{
	__u32 place = site > SITE_WAKING_NEW ? site - SITE_WAKING_NEW : 0;

	return bpf_map_lookup_elem(&recipe_searches, &place);
}

/*
 * It is made only if it is needed, but older kernels check its users even where nothing calls them.
 */
static __always_inline const struct recipe_book *the_book(void)
{
	return settings.stacks & REMEMBERED_STACKS ? this_cpus(&recipe_book) : NULL;
}

struct recipe_trial {
	const struct recipe_book *book;
	struct recipe_search *search;
};

/* One read costs as much as thousands of bytes, so recipes under one key share the window. */
static __always_inline bool move_window(struct recipe_search *search, __s32 offset, __u64 size)
{
	const void *address = (const void *)(search->base + offset);
	void *window = &search->places[PLACE_WINDOW];

	if (offset == search->window_offset && size <= search->window_bytes)
		return true;
	search->window_bytes = 0;
	barrier_var(size);
	if (size > RECIPE_WINDOW_BYTES || bpf_probe_read_user(window, size, address) != 0)
		return false;
	search->window_offset = offset;
	search->window_bytes = size;
	return true;
}

static long compare_next(__u32 index, struct recipe_trial *trial)
{
	struct recipe_search *search = trial->search;
	const union recipe_cell *cell =
		&trial->book->cells[(search->position + 1 + index) % RECIPE_CELLS];
	__u64 read_bytes = cell->comparison.read_bytes;

	if (read_bytes && !move_window(search, cell->comparison.read_offset, read_bytes))
		return 1;
	__u64 place = cell->comparison.place;

	barrier_var(place);
	if (place >= PLACE_COUNT || search->places[place] != cell->comparison.value)
		return 1;
	search->matched++;
	return 0;
}

static __always_inline bool is_live_recipe(const struct recipe_book *book, __u32 position)
{
	return *(const volatile __u32 *)&book->next_position - position <= LIVE_RECIPE_CELLS;
}

/* These two are not static, so that the verifier goes through each only once. */
__noinline __u32 try_recipe(__u32 site, __u32 position)
{
	struct recipe_trial trial = { the_book(), search_of(site) };

	if (!trial.book || !trial.search || !is_live_recipe(trial.book, position))
		return 0;
	const union recipe_cell *first = &trial.book->cells[position % RECIPE_CELLS];
	__u32 count = first->heading.count;
	__u32 found = first->heading.is_for_kernel ? first->heading.result : position;

	if (first->heading.position != position ||
	    first->heading.is_for_kernel != trial.search->is_for_kernel)
		return 0;
	trial.search->position = position;
	trial.search->matched = 0;
	bpf_loop(count, compare_next, &trial, 0);
	return trial.search->matched == count && is_live_recipe(trial.book, position) ? found : 0;
}

__noinline __u32 find_recipe(__u32 site, __u64 hash)
{
	const struct recipe_book *book = the_book();
	struct recipe_search *search = search_of(site);
	__u32 found = 0;

	if (!book || !search)
		return 0;
	search->window_bytes = 0;
	for (int i = 0; i < RECIPES_PER_BUCKET && !found; i++) {
		__u64 slot = *(const volatile __u64 *)&book->slots[hash % RECIPE_BUCKETS][i];

		if (recipe_slot_has_hash(slot, hash))
			found = try_recipe(site, (__u32)slot);
	}
	typeof(&search->misses[0]) misses = &search->misses[hash % MISS_COUNTERS];

	if (found || misses->hash != (__u32)(hash >> 32))
		misses->count = 0;
	misses->hash = hash >> 32;
	misses->count += !found;
	/* Most stacks of a short-lived process come only once, and those can wait. */
	search->wants_recorder |= misses->count > 2 && misses->count < HOPELESS_MISSES;
	return found;
}

static __always_inline __u32 find_user_recipe(struct recipe_search *search, enum site site,
					      const struct pt_regs *saved)
{
	number_registers(saved, search->places);
	search->base = saved->sp;
	search->is_for_kernel = false;
	return find_recipe(site, recipe_hash(saved->ip, saved->sp));
}

/* The window holds all `size` bytes of the kernel's stack already, and never moves. */
static __always_inline __u32 find_kernel_recipe(struct recipe_search *search, enum site site,
						__u64 size, __u64 key)
{
	__u64 entry = search->places[PLACE_WINDOW + (size / 8 - 1) % (RECIPE_WINDOW_BYTES / 8)];

	search->places[PLACE_KERNEL_KEY] = key;
	search->places[PLACE_KERNEL_ENTRY] = entry;
	search->is_for_kernel = true;
	return find_recipe(site, recipe_hash(key, entry));
}
