/* Several traces as one, on one clock. What two of them both recorded is in it once. */
#pragma once

#include "trace/writer.h"

struct symbol_search;

/* In place of a search for the names that the traces lack; see copier.h. */
#define NAMES_LEFT_MISSING NULL

/* `traces` is of struct trace. Writes the whole of the new trace, and finishes it. */
struct error *merge_traces(GPtrArray *traces, struct symbol_search *search,
			   struct trace_writer *writer);
