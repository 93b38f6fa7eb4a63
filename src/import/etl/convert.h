/* Windows' ETL files to an xlens trace. */
#pragma once

#include "trace/reader.h"

/*
 * `files`, of struct etl_file, are sessions that ran together on one machine, and explain each
 * other. The trace is in a scratch file, and its summary is theirs.
 */
struct error *etl_convert(const GPtrArray *files, bool omits_provider_events, struct trace **out);
