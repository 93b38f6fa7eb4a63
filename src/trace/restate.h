/* Writes definitions that are held in memory. */
#pragma once

#include "trace/writer.h"

/* One level of a frame's name. They must follow each other, from depth 0. */
void trace_write_level(struct trace_writer *writer, uint32_t frame, unsigned depth,
		       struct defined_level level);

/* Those in `set`, under the ids that they have. The writer must make none of its own. */
void trace_write_definitions(struct trace_writer *writer, const struct definitions *definitions,
			     const struct definition_set *set);
