/* The stacks that start and end processes, threads and mappings, written to the trace. */
#pragma once

#include "record/processes/process.h"
#include "record/sources/records.h"

/* `wanted` is the session's stackwalk flags. `process`, which may be NULL, is the event's. */
void lifetime_stack_write(struct trace_writer *writer, unsigned wanted, struct process *process,
			  const struct event_record *event, uint32_t stack);
