/* What the BPF programs could not deliver, from their counters to the trace. */
#pragma once

#include "record/sources/probes.h"
#include "trace/writer.h"

struct losses;

/* Borrows both. */
struct losses *losses_new(struct probes *probes, struct trace_writer *writer);
void losses_free(struct losses *losses);

/* Writes the stretches in which the schedule is in doubt, and returns whether there were any. */
bool losses_write_gaps(struct losses *losses);

/* Writes what was lost since the last call, and returns whether lifetimes were among it. */
bool losses_write_counts(struct losses *losses, int64_t now_ns);
