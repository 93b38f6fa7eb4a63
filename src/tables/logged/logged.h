/*
 * The providers' events that tables have loaded, with their types and payloads. A row keeps only
 * its event's index here, and its fields are decoded when they are asked for.
 */
#pragma once

#include "base/id_map.h"
#include "manifest/installed.h"
#include "tables/table.h"
#include "trace/logged/payload.h"
#include "trace/logged/region_edge.h"

/* Text is ids in the model's pool. */
struct logged_type {
	struct event_type *type;
	uint32_t provider;
	uint32_t guid;
	uint32_t title;
	uint32_t opcode;
	uint32_t task;
	uint32_t region; /* 0 unless it opens or closes one */
	struct region_edge edge;
};

struct logged_event {
	int64_t payload; /* a FIELD_BYTES value */
	uint32_t type;
	bool has_activity;
};

struct logged {
	struct known_providers *known;
	GArray *types;
	struct id_map type_places; /* plus one, by the pool's id of the text */
	GArray *events;
	GPtrArray *payloads;
	GPtrArray *columns; /* those made for single fields */
	GArray *values;
	GString *text;
	bool has_all_types; /* of the trace */
	int64_t stops_without_starts;
};

struct logged *logged_new(void);
void logged_free(struct logged *logged);

/* The events of the range, with actors for tids, and their indexes here for types. */
struct events *logged_read(struct model *model, struct time_range range);

static inline const struct logged_event *logged_event(const struct model *model, int64_t index)
{
	return &g_array_index(model->logged->events, struct logged_event, index);
}

static inline const struct logged_type *logged_type(const struct model *model, int64_t index)
{
	return &g_array_index(model->logged->types, struct logged_type,
			      logged_event(model, index)->type);
}

static inline struct payload logged_payload(const struct model *model, int64_t index)
{
	return payload_open(bytes_of_value(logged_event(model, index)->payload),
			    logged_event(model, index)->has_activity);
}

/* Of a COLUMN_FIELDS value, and good until the next call. There are none for NO_VALUE. */
struct values logged_values(const struct model *model, int64_t index);

/* These derive columns from an index. */
int64_t logged_provider(const struct model *model, int64_t index);
int64_t logged_activity(const struct model *model, int64_t index);
int64_t logged_related_activity(const struct model *model, int64_t index);
