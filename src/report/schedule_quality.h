/* The counters of data quality that are about the schedule and its stacks. */
#pragma once

#include "query/rows.h"

/* Each adds to a table of quality_assess()'s. */

/* Suspends, CPUs that went offline, and remembered stacks that were wrong. */
void schedule_quality_of_trace(struct table *quality);

/* `spans` are rows of `states` or `cpus`. */
void schedule_quality_of_spans(struct table *quality, const struct rows *spans);

/* For user and for kernel stacks: hits, misses, hit_percent, checked and wrong. */
struct rows *remembered_stacks_count(struct model *model);
