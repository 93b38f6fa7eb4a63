#include "tables/logged/logged.h"

#include "tables/columns.h"

static void clear_type(void *type)
{
	event_type_free(((struct logged_type *)type)->type);
}

static void free_column(void *column)
{
	g_free((char *)((struct column *)column)->name);
	g_free(column);
}

struct logged *logged_new(void)
{
	struct logged *logged = g_new(struct logged, 1);

	*logged = (struct logged){
		known_providers_new(),
		g_array_new(false, false, sizeof(struct logged_type)),
		.events = g_array_new(false, false, sizeof(struct logged_event)),
		.payloads = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
		.columns = g_ptr_array_new_with_free_func(free_column),
		.values = value_buffer_new(),
		.text = g_string_new(NULL),
	};
	g_array_set_clear_func(logged->types, clear_type);
	return logged;
}

void logged_free(struct logged *logged)
{
	known_providers_free(logged->known);
	g_array_unref(logged->types);
	id_map_clear(&logged->type_places);
	g_array_unref(logged->events);
	g_ptr_array_unref(logged->payloads);
	g_ptr_array_unref(logged->columns);
	g_array_unref(logged->values);
	g_string_free(logged->text, true);
	g_free(logged);
}

static uint32_t name_or_number(const struct model *model, const char *name, unsigned number)
{
	g_autofree char *digits = number ? g_strdup_printf("%u", number) : NULL;

	return (uint32_t)model_intern(model, *name ? name_without_win(name) : digits);
}

static struct logged_type describe(const struct model *model, const char *text)
{
	struct event_type *type =
		known_providers_complete(model->logged->known, event_type_parse(text));
	struct region_edge edge = region_edge_of(type);
	g_autofree char *region = take(edge.region);
	g_autofree char *title = event_type_title(type);

	return (struct logged_type){
		type,
		model_intern(model, *type->provider ? type->provider : UNKNOWN_NAME),
		model_intern(model, guid_format(type->guid).text),
		model_intern(model, title),
		name_or_number(model,
			       *type->opcode_name ? type->opcode_name
						  : standard_name_of(NAME_OF_OPCODE, type->opcode),
			       type->opcode),
		name_or_number(model, type->task_name, type->task),
		model_intern(model, region),
		edge,
	};
}

static uint32_t find_type(const struct model *model, uint32_t text)
{
	struct logged *logged = model->logged;
	uint32_t place = id_map_get(&logged->type_places, text, 0);

	if (!place) {
		/* Its definition is lost if it has no text, but its bytes can still be shown. */
		struct logged_type type =
			describe(model, text ? model_text(model, text) : "opaque");

		id_map_put(&logged->type_places, text, 0,
			   place = g_array_append_val(logged->types, type)->len);
	}
	return place - 1;
}

struct events *logged_read(struct model *model, struct time_range range)
{
	struct events *events = trace_read(model->trace, EVENT_PROVIDER_EVENT, range);
	struct logged *logged = model_logged(model);
	size_t first = logged->events->len;

	g_assert(!trace_summary(model->trace)->source.omitted_provider_events);
	g_array_set_size(logged->events, first + events->count);
	for (size_t row = 0; row < events->count; row++) {
		g_array_index(logged->events, struct logged_event, first + row) =
			(struct logged_event){
				events_get(events, row, LOGGED_PAYLOAD),
				find_type(model, model_string(model, events, row, LOGGED_TYPE)),
				events_get(events, row, LOGGED_HAS_ACTIVITY),
			};
		vector_set(&events->fields[LOGGED_TYPE], row, (int64_t)(first + row));
	}
	vector_clear(&events->fields[LOGGED_PAYLOAD]);
	g_ptr_array_add(logged->payloads, g_ptr_array_ref(events->payloads));
	logged->has_all_types |= range.from_ns == INT64_MIN && range.to_ns == INT64_MAX;
	resolve_actors(model, &events->fields[EVENT_TIME], &events->fields[LOGGED_TID],
		       events->count);
	resolve_stacks(model, &events->fields[LOGGED_STACK], events->count);
	return events;
}

struct values logged_values(const struct model *model, int64_t index)
{
	if (index == NO_VALUE)
		return (struct values){ 0 };
	return payload_decode(logged_type(model, index)->type, logged_payload(model, index).bytes,
			      model->logged->values);
}

int64_t logged_provider(const struct model *model, int64_t index)
{
	return logged_type(model, index)->provider;
}

static int64_t intern_guid(const struct model *model, struct guid guid)
{
	return guid_is_zero(guid) ? 0 : model_intern(model, guid_format(guid).text);
}

int64_t logged_activity(const struct model *model, int64_t index)
{
	return intern_guid(model, logged_payload(model, index).activity);
}

int64_t logged_related_activity(const struct model *model, int64_t index)
{
	return intern_guid(model, logged_payload(model, index).related_activity);
}
