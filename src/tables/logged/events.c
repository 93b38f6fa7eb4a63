#include "tables/catalog.h"
#include "tables/columns.h"
#include "tables/logged/logged.h"
#include "trace/logged/value_text.h"

#define OF_TYPE(name, member)                                                                      \
	static int64_t name(const struct model *model, int64_t index)                              \
	{                                                                                          \
		return (int64_t)logged_type(model, index)->member;                                 \
	}

OF_TYPE(title_of, title)
OF_TYPE(guid_of, guid)
OF_TYPE(opcode_of, opcode)
OF_TYPE(task_of, task)
OF_TYPE(level_of, type->level)
OF_TYPE(keywords_of, type->keywords)
OF_TYPE(id_of, type->id)
OF_TYPE(version_of, type->version)
OF_TYPE(is_opaque, type->is_opaque)

static int64_t message_of(const struct model *model, int64_t index)
{
	const char *message = logged_type(model, index)->type->message;
	GString *text = g_string_truncate(model->logged->text, 0);

	if (*message)
		values_append_message(text, message, logged_values(model, index));
	return *message ? model_intern(model, text->str) : 0;
}

/* The vectors are the event's fields, as logged_read() leaves them. */
static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, EVENT_TIME },
	{ "cpu", COLUMN_NUMBER, LOGGED_CPU, NULL, COLUMN_DETAIL },
	ACTOR_COLUMNS(LOGGED_TID),
	{ "provider", COLUMN_TEXT, LOGGED_TYPE, logged_provider },
	{ "event", COLUMN_TEXT, LOGGED_TYPE, title_of },
	{ "opcode", COLUMN_KEYWORD, LOGGED_TYPE, opcode_of },
	{ "level", COLUMN_NUMBER, LOGGED_TYPE, level_of, COLUMN_DETAIL },
	{ "keywords", COLUMN_ADDRESS, LOGGED_TYPE, keywords_of, COLUMN_DETAIL },
	{ "task", COLUMN_TEXT, LOGGED_TYPE, task_of, COLUMN_DETAIL },
	{ "id", COLUMN_NUMBER, LOGGED_TYPE, id_of, COLUMN_DETAIL },
	{ "version", COLUMN_NUMBER, LOGGED_TYPE, version_of, COLUMN_DETAIL },
	{ "provider_guid", COLUMN_KEYWORD, LOGGED_TYPE, guid_of, COLUMN_DETAIL },
	{ "activity_id", COLUMN_KEYWORD, LOGGED_TYPE, logged_activity, COLUMN_DETAIL },
	{ "related_activity_id", COLUMN_KEYWORD, LOGGED_TYPE, logged_related_activity,
	  COLUMN_DETAIL },
	{ "message", COLUMN_TEXT, LOGGED_TYPE, message_of, COLUMN_DETAIL },
	{ "fields", COLUMN_FIELDS, LOGGED_TYPE },
	{ "stack_end", COLUMN_KEYWORD, LOGGED_STACK, stack_end, COLUMN_DETAIL },
	STACK_PATH_COLUMNS(LOGGED_STACK),
	{ "is_opaque", COLUMN_BOOLEAN, LOGGED_TYPE, is_opaque, COLUMN_INTERNAL },
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	AUTO(events) *events = logged_read(table->model, range);

	table_take_events(table, events);
	table->has_margins = true;
}

const struct table_type events_table = { "events", "a provider's event; one field is fields.NAME",
					 columns, fill, "a provider in --events" };
