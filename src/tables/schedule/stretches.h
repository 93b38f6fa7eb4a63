/* A set of stretches of time: an array of struct time_range. */
#pragma once

#include "tables/model.h"

static inline GArray *stretches_new(void)
{
	return g_array_new(false, false, sizeof(struct time_range));
}

/* Puts them in order, and joins those that meet. */
void stretches_tidy(GArray *stretches);

/* In a tidy set, the first that ends after `time_ns`, or NULL. */
const struct time_range *stretches_next(const GArray *stretches, int64_t time_ns);

/* When the machine was asleep; tidy. */
GArray *stretches_suspended(struct model *model);
