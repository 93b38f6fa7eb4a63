/* The session, the machine and the pauses of a merged trace. */
#pragma once

#include "trace/writer.h"

/* `inputs` is of struct input. Returns the stretches that any of them recorded. */
GArray *merged_description_write(const GPtrArray *inputs, struct time_range range,
				 struct trace_writer *writer);
