/* The event that starts each trace, and says what it records. */
#pragma once

#include "record/options.h"
#include "trace/writer.h"

void session_event_write(struct trace_writer *writer, const struct recording_options *options,
			 int64_t start_ns);
