/* Several traces as one, on one clock. What two of them both recorded is in it once. */
#pragma once

#include "trace/writer.h"

/* `traces` is of struct trace. Writes the whole of the new trace, and finishes it. */
struct error *merge_traces(GPtrArray *traces, struct trace_writer *writer);
