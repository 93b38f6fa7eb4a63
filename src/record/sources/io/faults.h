/* Page faults: the perf events that report them, and their rows. */
#pragma once

#include "record/sources/probes.h"

struct fault_events;

/* Borrows `probes`. `flags` are of enum event_flag, and may ask for none. */
struct fault_events *fault_events_new(const struct probes *probes, unsigned flags);
void fault_events_free(struct fault_events *events);

/* Opens them on the CPUs that are online now. If that fails, any older ones stay. */
struct error *fault_events_arm(struct fault_events *events);

void fault_write(struct trace_writer *writer, struct names *names, const struct record *record,
		 uint32_t stack);
