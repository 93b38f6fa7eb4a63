/* Each counter's course through a range. */
#pragma once

#include "query/rows.h"

/*
 * `counters` are rows of that table. The result has process, pid, process_start_ns, name, count,
 * first, min, max and last, by pid. A value is written only when it changes, so those from before
 * `from_ns` count as one at that time.
 */
struct rows *counter_summary_make(const struct rows *counters, int64_t from_ns);
