#include "record/providers/sink.h"

enum {
	MOST_TYPE_BYTES = 32 << 20,
	MOST_TROUBLE_BYTES = 2048,
};

uint32_t sink_define(struct sink *sink, const struct event_type *type)
{
	g_autofree char *text = event_type_format(type);
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(sink->types, text));

	if (id || sink->type_bytes > MOST_TYPE_BYTES)
		return id;
	id = trace_writer_pin(sink->writer, FIELD_STRING, trace_write_string(sink->writer, text));
	sink->type_bytes += strlen(text);
	g_hash_table_insert(sink->types, take(text), GUINT_TO_POINTER(id));
	return id;
}

void sink_note_trouble(struct sink *sink, struct error *error)
{
	if (error && sink->troubles->len < MOST_TROUBLE_BYTES &&
	    !strstr(sink->troubles->str, error->message))
		g_string_append_printf(sink->troubles, "warning: %s\n", error->message);
	error_free(error);
}

void sink_write(const struct sink *sink, const struct event_record *event, uint32_t stack,
		uint32_t type, const GByteArray *payload)
{
	const int64_t values[EVENT_MAX_FIELDS] = {
		[EVENT_TIME] = (int64_t)event->time_ns,
		[LOGGED_CPU] = event->cpu,
		[LOGGED_TID] = event->tid,
		[LOGGED_STACK] = stack,
		[LOGGED_TYPE] = type,
		[LOGGED_PAYLOAD] = payload->len,
	};

	trace_write_with_bytes(sink->writer, EVENT_PROVIDER_EVENT, values, payload->data);
}
