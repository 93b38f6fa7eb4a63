/* A part of a trace, as a trace that stands alone. */
#pragma once

#include "trace/writer.h"

struct cut_request {
	struct time_range range;
	char *const *processes; /* names and pids, ending with NULL; NULL for all */
	bool scrubs;
	struct symbol_search *symbols; /* for the names that the trace lacks; may be NULL */
};

/* Writes the whole of the new trace, and finishes it. */
struct error *cut_trace(struct trace *trace, const struct cut_request *request,
			struct trace_writer *writer);
