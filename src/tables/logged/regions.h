/* Finds the region that a user names. The table of all of them is in catalog.h. */
#pragma once

#include "tables/model.h"

struct found_region {
	struct time_range range;
	uint32_t actor; /* that started it */
	uint32_t name;	/* in the model's pool */
	int64_t start;	/* its first event, as a COLUMN_FIELDS value */
	bool has_ended;
	bool has_moved;	  /* it stopped on another thread */
	size_t number;	  /* among those of its name, from 1 in order of time */
	size_t namesakes; /* itself included */
};

/* [PROVIDER:]NAME is the longest of that name, and NAME#3 the third. ERROR_NOT_FOUND for none. */
struct error *regions_find(struct model *model, const char *text, struct found_region *out);

/* The outermost of that name that `tid` started, and that was open then. False if there is none. */
bool regions_find_at(struct model *model, const char *name, uint32_t tid, int64_t time_ns,
		     struct found_region *out);
