/* How hard each disk worked, and how long its requests took, step by step through a range. */
#pragma once

#include "query/rows.h"

/*
 * `transfers` are rows of the table disk, and `range` lies within the trace. The result has a row
 * for each step and disk, in that order. A request counts in the step in which it ended, and its
 * latency runs from being queued to then. The step is lengthened if there would be millions.
 */
struct rows *disk_load_measure(const struct rows *transfers, struct time_range range,
			       int64_t step_ns);
