/* Groups of spans, with more said of each than its sum. */
#pragma once

#include "query/group.h"

struct breakdown {
	const struct rows *rows;
	struct rows *groups;
	uint32_t *group_of_row; /* a row of the groups' table, for each of `rows` */
};

/* `rows` have `duration_ns`, and must outlive the result. `keys` ends with NULL. */
struct breakdown *breakdown_new(const struct rows *rows, const char *const *keys);
void breakdown_free(struct breakdown *breakdown);
DEFINE_AUTO(breakdown)

/* Each of these adds columns to the groups. */

/* mean_ns, max_ns, and max_at_ns, when the longest began. */
void breakdown_add_extremes(struct breakdown *breakdown);

/* histogram: how many took up to 1 us, up to 2 us, up to 4 us, and so on. */
void breakdown_add_histogram(struct breakdown *breakdown);

/* The duration of those rows that have `value` in the column `key`. Borrows `name`. */
void breakdown_add_part(struct breakdown *breakdown, const char *name, const char *key,
			const char *value);

enum {
	HISTOGRAM_BUCKETS = 48
};

/* A bucket holds what is longer than the bound of the one before it, up to its own. */
static inline int64_t histogram_bound_ns(unsigned bucket)
{
	return NS_PER_US << bucket;
}

/* Reads a COLUMN_HISTOGRAM's text into HISTOGRAM_BUCKETS counts. */
void histogram_parse(const char *text, int64_t *counts);
