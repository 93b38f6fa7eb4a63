/* Several traces as one, on one clock. What two of them both recorded is in it once. */
#pragma once

#include "trace/writer.h"

/* Whether the names that a trace lacks are looked for on this machine; see copier.h. */
enum missing_names {
	NAMES_LEFT_MISSING,
	NAMES_LOOKED_FOR,
};

/* `traces` is of struct trace. Writes the whole of the new trace, and finishes it. */
struct error *merge_traces(GPtrArray *traces, enum missing_names names,
			   struct trace_writer *writer);
