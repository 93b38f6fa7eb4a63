/* How much of each CPU some spans took, step by step through a range. */
#pragma once

#include "query/rows.h"

struct usage {
	struct time_range range;
	int64_t step_ns; /* longer than was asked for, if there would have been millions */
	size_t step_count;
	size_t cpu_count;
	int64_t *used_ns; /* by step, then by CPU */
	GArray *pauses;
};

/* `rows` are spans with a `cpu`, and `range` lies within the trace. */
struct usage *usage_measure(const struct rows *rows, struct time_range range, int64_t step_ns,
			    size_t cpu_count);
void usage_free(struct usage *usage);
DEFINE_AUTO(usage)

/* The last step may be short. */
struct time_range usage_step(const struct usage *usage, size_t step);

/* Of the part of the step that was not paused. */
double usage_percent(const struct usage *usage, size_t step, size_t cpu);
