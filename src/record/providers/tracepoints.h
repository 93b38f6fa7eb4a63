/* Any of the kernel's tracepoints as a provider, with the fields that its format gives. */
#pragma once

#include "record/providers/sink.h"

struct tracepoints;

/*
 * Attaches those that the sink's specs name. With `hides_outside`, the ids in their fields become
 * the trace's, and a thread that the session may not see loses its id and its name.
 */
struct error *tracepoints_attach(struct sink *sink, bool hides_outside, struct tracepoints **out);
void tracepoints_free(struct tracepoints *tracepoints);
DEFINE_AUTO(tracepoints)

/* `bytes` is the kernel's own record. */
void tracepoints_write(struct tracepoints *tracepoints, const struct event_record *event,
		       struct cursor bytes, uint32_t stack);
