/* The NTSTATUS of a file operation. */
#pragma once

#include "trace/writer.h"

/* The trace's string for its name, or else its number; 0 unless it is an error. */
uint32_t status_write_error(struct trace_writer *writer, uint32_t status);
