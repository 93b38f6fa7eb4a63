/* Context switches, wake-ups, moves between CPUs and the census, written to the trace. */
#pragma once

#include "record/sources/interrupts.h"

struct scheduler_source;

/* Borrows both. */
struct scheduler_source *scheduler_source_new(struct trace_writer *writer,
					      struct interrupt_source *interrupts);
void scheduler_source_free(struct scheduler_source *source);

/* `stack` is the one that came with `record`. */
void scheduler_source_write(struct scheduler_source *source, const struct record *record,
			    uint32_t stack);
