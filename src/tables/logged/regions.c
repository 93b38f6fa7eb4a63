#include "tables/logged/regions.h"

#include "base/sorted.h"
#include "base/text.h"
#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/columns.h"
#include "tables/logged/logged.h"
#include "trace/logged/open_regions.h"

enum {
	TIME,
	DURATION,
	ACTOR,
	STACK,
	START, /* this and the next are indexes of logged events */
	STOP,
	STOP_ACTOR,
};

static int64_t region_of(const struct model *model, int64_t index)
{
	return logged_type(model, index)->region;
}

static int64_t has_ended(const struct model *model, int64_t stop)
{
	return stop != NO_VALUE;
}

static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, TIME },
	{ "duration_ns", COLUMN_NS, DURATION, NULL, COLUMN_MEASURE },
	ACTOR_COLUMNS(ACTOR),
	{ "provider", COLUMN_TEXT, START, logged_provider },
	{ "region", COLUMN_TEXT, START, region_of },
	{ "ended", COLUMN_BOOLEAN, STOP, has_ended },
	{ "stop_tid", COLUMN_NUMBER, STOP_ACTOR, waker_tid, COLUMN_DETAIL },
	{ "activity_id", COLUMN_KEYWORD, START, logged_activity, COLUMN_DETAIL },
	{ "related_activity_id", COLUMN_KEYWORD, START, logged_related_activity, COLUMN_DETAIL },
	{ "fields", COLUMN_FIELDS, START },
	{ "stop_fields", COLUMN_FIELDS, STOP, NULL, COLUMN_DETAIL },
	{ "stack_end", COLUMN_KEYWORD, STACK, stack_end, COLUMN_DETAIL },
	STACK_PATH_COLUMNS(STACK),
	{ 0 },
};

/* By type, the number of its region, or 0. A guess needs a type for each side. */
static uint32_t *number_regions(const struct logged *logged)
{
	const struct logged_type *types = (const struct logged_type *)logged->types->data;
	uint32_t *numbers = g_new0(uint32_t, logged->types->len + 1);
	AUTO_ID_MAP sides = { 0 };

	for (unsigned i = 0; i < logged->types->len; i++)
		id_map_put(&sides, (uint64_t)types[i].provider << 32 | types[i].region,
			   types[i].edge.side, i + 1);
	for (unsigned i = 0; i < logged->types->len; i++) {
		uint64_t name = (uint64_t)types[i].provider << 32 | types[i].region;
		uint32_t opening = id_map_get(&sides, name, EDGE_OPENS);
		uint32_t closing = id_map_get(&sides, name, EDGE_CLOSES);

		if (types[i].edge.side && (!types[i].edge.is_guessed || (opening && closing)))
			numbers[i] = opening ?: closing;
	}
	return numbers;
}

static int compare_times(const void *a, const void *b, void *events)
{
	return COMPARE(events_get(events, *(const uint32_t *)a, EVENT_TIME),
		       events_get(events, *(const uint32_t *)b, EVENT_TIME));
}

/* Until its stop comes, a region lasts as long as its thread does, or with an activity the trace.
 */
static void open_region(struct table *table, const struct events *events, size_t row, bool can_move)
{
	const struct model *model = table->model;
	int64_t time_ns = events_get(events, row, EVENT_TIME);
	int64_t actor = events_get(events, row, LOGGED_TID);
	const struct thread_life *life = can_move ? NULL : actors_life(model->actors, actor);

	table_append(table, time_ns,
		     lifetime_duration(model, time_ns, life ? life->end_ns : STILL_RUNNING), actor,
		     events_get(events, row, LOGGED_STACK), events_get(events, row, LOGGED_TYPE),
		     NO_VALUE, NOBODY);
}

static void close_region(struct table *table, const struct events *events, size_t row,
			 struct region_start start)
{
	vector_set(&table->vectors[DURATION], start.detail,
		   events_get(events, row, EVENT_TIME) - start.time_ns);
	vector_set(&table->vectors[STOP], start.detail, events_get(events, row, LOGGED_TYPE));
	vector_set(&table->vectors[STOP_ACTOR], start.detail, events_get(events, row, LOGGED_TID));
}

/* A region can start at any time before the range, so all events are read. */
static void fill(struct table *table, struct time_range range)
{
	struct model *model = table->model;
	AUTO(events) *events = logged_read(model, ALL_TIME);
	AUTO(open_regions) *open = open_regions_new();
	g_autofree uint32_t *numbers = number_regions(model->logged);
	g_autoptr(GArray) edges = g_array_new(false, false, sizeof(uint32_t));

	for (uint32_t row = 0; row < events->count; row++)
		if (numbers[logged_event(model, events_get(events, row, LOGGED_TYPE))->type])
			g_array_append_val(edges, row);
	g_array_sort_with_data(edges, compare_times, events);
	table->narrow_vectors = 1 << ACTOR | 1 << STACK | 1 << START | 1 << STOP_ACTOR;
	model->logged->stops_without_starts = 0;
	for (unsigned i = 0; i < edges->len; i++) {
		size_t row = g_array_index(edges, uint32_t, i);
		int64_t index = events_get(events, row, LOGGED_TYPE);
		const struct actor *actor =
			actors_get(model->actors, events_get(events, row, LOGGED_TID));
		struct region_key key = { logged_payload(model, index).activity,
					  numbers[logged_event(model, index)->type],
					  actor->life ?: ~actor->tid };
		struct region_start start = { events_get(events, row, EVENT_TIME),
					      table->row_count };

		if (logged_type(model, index)->edge.side == EDGE_OPENS) {
			open_regions_start(open, key, start);
			open_region(table, events, row, !guid_is_zero(key.activity));
		} else if (open_regions_stop(open, key, &start)) {
			close_region(table, events, row, start);
		} else {
			model->logged->stops_without_starts++;
		}
	}
}

const struct table_type regions_table = { "regions",
					  "the time from a provider's start event to its stop",
					  columns, fill, "a provider in --events" };

static int64_t cell(const struct table *table, size_t row, unsigned vector)
{
	return vector_get(&table->vectors[vector], row);
}

static bool is_named(const struct table *table, size_t row, const char *name)
{
	const struct logged_type *type = logged_type(table->model, cell(table, row, START));

	return names_event(name, type->type->provider, model_text(table->model, type->region));
}

static struct found_region region_at(const struct table *table, size_t row, size_t number)
{
	const struct model *model = table->model;
	bool is_ended = cell(table, row, STOP) != NO_VALUE;

	return (struct found_region){
		{ cell(table, row, TIME), cell(table, row, TIME) + cell(table, row, DURATION) },
		(uint32_t)cell(table, row, ACTOR),
		(uint32_t)region_of(model, cell(table, row, START)),
		cell(table, row, START),
		is_ended,
		is_ended && actor_tid(model, cell(table, row, STOP_ACTOR)) !=
				    actor_tid(model, cell(table, row, ACTOR)),
		number,
	};
}

static struct error *unknown_region(const struct table *table, const char *name)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, true);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (size_t row = 0; row < table->row_count; row++) {
		void *text = (void *)model_text(table->model,
						region_of(table->model, cell(table, row, START)));

		if (g_hash_table_add(seen, text))
			g_ptr_array_add(known, text);
	}
	struct error *error =
		known->len ? error_unknown_name("region", name, (const char *const *)known->pdata)
			   : error_new(ERROR_USAGE, "the trace has no regions");

	error->kind = ERROR_NOT_FOUND;
	return error;
}

/* One that never stopped may only have lost its stop, so any that did comes first. */
static bool is_longer(struct found_region a, struct found_region b)
{
	return (COMPARE(a.has_ended, b.has_ended)
			?: COMPARE(a.range.to_ns - a.range.from_ns,
				   b.range.to_ns - b.range.from_ns)) > 0;
}

struct error *regions_find(struct model *model, const char *text, struct found_region *out)
{
	AUTO(table) *table = table_load(model, &regions_table, ALL_TIME);
	const char *hash = strrchr(text, '#');
	uint64_t wanted = 0;
	bool is_numbered = hash && text_to_number(hash + 1, UINT64_MAX, &wanted);
	g_autofree char *name = g_strndup(text, is_numbered ? (size_t)(hash - text) : strlen(text));
	size_t count = 0;

	*out = (struct found_region){ 0 };
	for (size_t row = 0; row < table->row_count; row++) {
		if (!is_named(table, row, name))
			continue;
		struct found_region region = region_at(table, row, ++count);

		if (is_numbered ? count == wanted : count == 1 || is_longer(region, *out))
			*out = region;
	}
	out->namesakes = count;
	if (count && !out->number)
		return error_new(ERROR_USAGE, "the regions '%.80s' are #1 to #%zu", name, count);
	return count ? NULL : unknown_region(table, name);
}

bool regions_find_at(struct model *model, const char *name, uint32_t tid, int64_t time_ns,
		     struct found_region *out)
{
	AUTO(table) *table = table_load(model, &regions_table, ALL_TIME);
	size_t count = 0;

	*out = (struct found_region){ 0 };
	for (size_t row = 0; row < table->row_count; row++) {
		if (!is_named(table, row, name))
			continue;
		struct found_region region = region_at(table, row, ++count);

		if (!out->number && actor_tid(model, region.actor) == tid &&
		    region.range.from_ns <= time_ns && time_ns < region.range.to_ns)
			*out = region;
	}
	out->namesakes = count;
	return out->number;
}
