/* Idle states, frequencies, hotplug and suspend, written to the trace. */
#pragma once

#include "record/sources/records.h"
#include "trace/writer.h"

struct power_source;

/* Borrows `writer`. */
struct power_source *power_source_new(struct trace_writer *writer);
void power_source_free(struct power_source *source);

/* Writes each CPU's frequency as it is now, since the kernel reports only changes. */
void power_source_write_frequencies(struct power_source *source, int64_t now_ns);

void power_source_write(struct power_source *source, const struct event_record *event);
