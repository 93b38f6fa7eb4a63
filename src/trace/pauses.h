/* The times at which nothing was recorded, as tidy sets of stretches within the trace. */
#pragma once

#include "base/stretches.h"
#include "trace/reader.h"

/* When the recording was paused, or lay between two that were merged. Threads went on unseen. */
GArray *trace_list_pauses(struct trace *trace);

/* When the machine was asleep. */
GArray *trace_list_suspends(struct trace *trace);
