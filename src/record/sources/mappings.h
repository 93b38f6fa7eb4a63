/* Code mappings, and the moments at which an exec drops them all, from perf's side-band records. */
#pragma once

#include "record/processes/changes.h"
#include "trace/writer.h"

struct mapping_source;

struct error *mapping_source_open(struct mapping_source **out);
void mapping_source_free(struct mapping_source *source);
DEFINE_AUTO(mapping_source)

/* Queues what has happened, and writes what was lost to `writer`. Returns whether anything was. */
bool mapping_source_drain(struct mapping_source *source, struct change_queue *changes,
			  struct trace_writer *writer);
