/* The memory of the machine and of each process, from /proc. A value is written when it changes. */
#pragma once

#include "record/processes/processes.h"

struct counter_source;

/* Borrows both. `flags` are of enum event_flag, and may ask for none. */
struct counter_source *counter_source_new(struct trace_writer *writer,
					  const struct processes *processes, unsigned flags);
void counter_source_free(struct counter_source *source);

void counter_source_poll(struct counter_source *source, int64_t now_ns);

/* `event` is a RECORD_FINAL_COUNTS. */
void counter_source_write_final(struct counter_source *source, const struct event_record *event);
