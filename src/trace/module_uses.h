/* How much of a trace is in each module, which says whose symbols matter most. */
#pragma once

#include "trace/reader.h"

struct module_use {
	int64_t samples;      /* that fell in it */
	int64_t stacks;	      /* different chains of calls that lead into it */
	uint64_t fixed_start; /* of its code, if it was mapped where it was linked; or 0 */
};

/* One for each id below `module_count`. Only the samples are limited to `range`. */
struct module_use *module_uses_measure(struct trace *trace, uint32_t module_count,
				       struct time_range range);
