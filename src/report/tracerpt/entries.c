#include "report/tracerpt/entries.h"

#include <inttypes.h>

#include "report/description.h"
#include "tables/actors.h"
#include "tables/logged/logged.h"
#include "trace/logged/value_text.h"
#include "trace/timeline.h"

struct listing {
	struct model *model;
	entry_handler *handle;
	void *context;
	int64_t start_unix_ns;
	struct events *logged;
	struct event_type *kernel_types[EVENT_KIND_COUNT];
	GArray *values; /* of struct entry_value, with texts that are used again */
	size_t value_count;
	GString *message;
};

static const char *without_prefix(const char *name)
{
	return g_str_has_prefix(name, "win:") ? name + strlen("win:") : name;
}

const char *entry_task(const struct event_type *type)
{
	return *type->task_name ? without_prefix(type->task_name) : type->name;
}

const char *entry_opcode(const struct event_type *type)
{
	return without_prefix(*type->opcode_name ? type->opcode_name
						 : standard_name_of(NAME_OF_OPCODE, type->opcode));
}

static GString *add_value(struct listing *listing, const char *name, bool is_text)
{
	if (listing->value_count == listing->values->len)
		g_array_append_vals(listing->values,
				    &(struct entry_value){ .text = g_string_new(NULL) }, 1);
	struct entry_value *value =
		&g_array_index(listing->values, struct entry_value, listing->value_count++);

	*value = (struct entry_value){ name, g_string_truncate(value->text, 0), is_text };
	return value->text;
}

static void describe_logged(struct listing *listing, size_t row, struct entry *entry)
{
	const struct model *model = listing->model;
	int64_t index = events_get(listing->logged, row, LOGGED_TYPE);
	const struct actor *actor =
		actors_get(model->actors, events_get(listing->logged, row, LOGGED_TID));
	struct values values = logged_values(model, index);

	entry->type = logged_type(model, index)->type;
	entry->payload = logged_payload(model, index);
	entry->pid = actor->pid;
	entry->tid = actor->tid;
	entry->cpu = (uint32_t)events_get(listing->logged, row, LOGGED_CPU);
	values_append_message(listing->message, entry->type->message, values);
	FOR_EACH_VALUE(value, values) {
		enum value_kind kind = value_kind(value);

		value_append(
			add_value(listing, value->field->name,
				  kind == KIND_TEXT || kind == KIND_NAMED || kind == KIND_COMPOUND),
			value);
	}
}

static const struct event_type *kernel_type(struct listing *listing, enum event_kind kind)
{
	struct guid guid;

	if (!listing->kernel_types[kind] && guid_parse(KERNEL_PROVIDER_GUID, &guid))
		listing->kernel_types[kind] =
			event_type_new(KERNEL_PROVIDER, guid, event_schemas[kind].name);
	return listing->kernel_types[kind];
}

static void describe_kernels(struct listing *listing, const struct moment *moment,
			     struct entry *entry)
{
	const struct field *fields = event_schemas[moment->kind].fields;
	struct model *model = listing->model;

	entry->type = kernel_type(listing, moment->kind);
	for (unsigned i = 1; fields[i].name; i++) {
		int64_t value = moment_get(moment, i);

		if (g_str_equal(fields[i].name, "tid"))
			entry->pid = actors_get(model->actors,
						actors_thread_at(model->actors,
								 entry->tid = (uint32_t)value,
								 moment->time_ns))
					     ->pid;
		if (g_str_equal(fields[i].name, "pid"))
			entry->pid = (uint32_t)value;
		if (g_str_equal(fields[i].name, "cpu"))
			entry->cpu = (uint32_t)value;
		if (fields[i].type == FIELD_STRING)
			g_string_append(add_value(listing, fields[i].name, true),
					model_text(model, model_string(model, moment->events,
								       moment->row, i)));
		else if (!field_is_id(fields[i].type))
			g_string_printf(add_value(listing, fields[i].name, false),
					fields[i].type == FIELD_ADDRESS ? "0x%" PRIx64 : "%" PRId64,
					value);
	}
}

static void list_moment(void *context, const struct moment *moment)
{
	struct listing *listing = context;
	struct entry entry = { .unix_ns = (int64_t)((uint64_t)listing->start_unix_ns +
						    (uint64_t)MAX(moment->time_ns, 0)) };

	listing->value_count = 0;
	g_string_truncate(listing->message, 0);
	if (moment->kind == EVENT_PROVIDER_EVENT)
		describe_logged(listing, moment->row, &entry);
	else
		describe_kernels(listing, moment, &entry);
	entry.message = listing->message->str;
	entry.values = (const struct entry_value *)listing->values->data;
	entry.value_count = listing->value_count;
	listing->handle(listing->context, &entry);
}

/* Providers bring PROC_THREAD with them, and their stacks LOADER. Anything more was asked for. */
static bool is_of_providers_alone(const struct model *model)
{
	const char *flags = model_described(model, EVENT_SESSION, SESSION_FLAGS);
	const char *providers = model_described(model, EVENT_SESSION, SESSION_PROVIDERS);

	return *providers &&
	       g_str_has_prefix(strstr(providers, ":stack") ? "PROC_THREAD+LOADER" : "PROC_THREAD",
				flags);
}

static void clear_value(void *value)
{
	g_string_free(((struct entry_value *)value)->text, true);
}

void entries_list(struct model *model, entry_handler *handle, void *context)
{
	AUTO(description) *description = description_load(model);
	AUTO(events) *logged = logged_read(model, ALL_TIME);
	g_autoptr(GArray) values = g_array_new(false, false, sizeof(struct entry_value));
	g_autoptr(GString) message = g_string_new(NULL);
	struct listing listing = { model,
				   handle,
				   context,
				   description_number(description->session, "start_unix_ns"),
				   logged,
				   .values = values,
				   .message = message };
	bool has_kernels = !is_of_providers_alone(model);
	enum event_kind kinds[EVENT_KIND_COUNT];
	size_t count = 0;

	g_array_set_clear_func(values, clear_value);
	for (enum event_kind kind = EVENT_SESSION; kind < EVENT_KIND_COUNT; kind++)
		if (has_kernels || kind == EVENT_SESSION || kind == EVENT_MARK ||
		    kind == EVENT_PROVIDER_EVENT)
			kinds[count++] = kind;
	timeline_replay(model->trace, kinds, count, list_moment, &listing);
	for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
		g_clear_pointer(&listing.kernel_types[kind], event_type_free);
}
