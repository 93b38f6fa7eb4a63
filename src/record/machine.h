/* The description of the machine that travels in each trace. */
#pragma once

#include "trace/writer.h"

void machine_describe(struct trace_writer *writer, int64_t time_ns);
