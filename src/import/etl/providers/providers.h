/* The events of providers, and the types that the trace itself gives them. */
#pragma once

#include "import/etl/import.h"
#include "trace/logged/event_type.h"

extern const struct area providers_area;
extern const struct area metadata_area;
extern const struct area embedded_area;

/* Takes every record that no other hook does, the kernel's too. */
extern const struct hook provider_event_hook;

/*
 * Each of these takes an opaque `type` that has the record's descriptor, and returns one that says
 * as much as it knows.
 */
struct event_type *tracelogging_complete(struct event_type *type, struct cursor schema);
struct event_type *metadata_complete(const struct import *import, struct event_type *type);
struct event_type *embedded_complete(struct import *import, struct event_type *type);
struct event_type *kernel_types_complete(struct event_type *type, const struct etl_record *record);

/* Whether it is a piece of a manifest that a .NET EventSource logs about itself. */
bool embedded_is_piece(const struct etl_descriptor *descriptor);
void embedded_survey_piece(struct import *import, const struct etl_record *record);

/* Before the manifest's text. */
#define PIECE_HEADER_BYTES 8

/*
 * Adds a field of an in-type as TraceLogging numbers them, which up to 21 is as manifests do.
 * NULL if there is no such type, or no room.
 */
struct event_field *in_type_add_field(struct event_type *type, const char *name, unsigned in_type);
