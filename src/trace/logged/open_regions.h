/*
 * Pairs the starts and stops of regions. A stop ends the latest start of its name that has its
 * activity id; or, if it has no id, that is on its thread and has none either.
 */
#pragma once

#include "base/guid.h"
#include "base/scope.h"

struct region_key {
	struct guid activity;
	uint32_t region; /* the caller's number for a provider and a name */
	uint32_t thread; /* likewise; it counts only without an activity */
};

struct region_start {
	int64_t time_ns;
	uint64_t detail; /* the caller's */
};

struct open_regions;

struct open_regions *open_regions_new(void);
void open_regions_free(struct open_regions *regions);
DEFINE_AUTO(open_regions)

void open_regions_start(struct open_regions *regions, struct region_key key,
			struct region_start start);

/* False if none was open. */
bool open_regions_stop(struct open_regions *regions, struct region_key key,
		       struct region_start *start);

size_t open_regions_count(const struct open_regions *regions);

/* Each that is still open, in no order. One is forgotten if `keeps` returns false. */
void open_regions_visit(struct open_regions *regions,
			bool (*keeps)(void *context, struct region_key key,
				      struct region_start *start),
			void *context);
