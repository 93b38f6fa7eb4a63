/* A set of stretches of time: an array of struct time_range. */
#pragma once

#include "base/units.h"

static inline GArray *stretches_new(void)
{
	return g_array_new(false, false, sizeof(struct time_range));
}

/* Puts them in order, and joins those that meet. */
void stretches_tidy(GArray *stretches);

/* In a tidy set, the first that ends after `time_ns`, or NULL. */
const struct time_range *stretches_next(const GArray *stretches, int64_t time_ns);

/* These too are of a tidy set. */
bool stretches_hold(const GArray *stretches, int64_t time_ns);

/* How much of `range` they take. */
int64_t stretches_within(const GArray *stretches, struct time_range range);

/* The parts of `range` that they do not take. */
GArray *stretches_between(const GArray *stretches, struct time_range range);
