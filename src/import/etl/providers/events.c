#include "import/etl/code/images.h"
#include "import/etl/code/stacks.h"
#include "import/etl/machine/tasks.h"
#include "import/etl/providers/providers.h"
#include "import/etl/schedule/schedule.h"

/* Each event's type is a text of its own, so many types that share one large map could fill a disk.
 */
#define MOST_TYPE_BYTES (256 * BYTES_PER_MB)

/* All that a record's type depends on, but for its schema and its provider's traits. */
struct signature {
	struct etl_descriptor descriptor;
	uint8_t form;
	uint8_t pointer_bytes;
	uint16_t is_one_string;
	uint32_t schema_bytes;
};

struct providers {
	GHashTable *types; /* the trace's strings, by a signature and what follows it */
	uint64_t type_bytes;
	GString *scratch;
};

static unsigned hash_signature(const void *pointer)
{
	const GString *signature = pointer;
	uint64_t hash = 0;

	for (struct cursor in = cursor_over(signature->str, signature->len); cursor_left(&in) >= 8;)
		hash = (hash ^ hash >> 32 ^ cursor_le64(&in)) * 0x9e3779b97f4a7c15ULL;
	return hash >> 32;
}

static gboolean are_equal(const void *a_pointer, const void *b_pointer)
{
	const GString *a = a_pointer;
	const GString *b = b_pointer;

	return a->len == b->len && memcmp(a->str, b->str, a->len) == 0;
}

static void free_signature(void *signature)
{
	g_string_free(signature, true);
}

static void begin(struct import *import)
{
	import->providers = g_new(struct providers, 1);
	*import->providers = (struct providers){
		g_hash_table_new_full(hash_signature, are_equal, free_signature, NULL),
		.scratch = g_string_new(NULL),
	};
}

static void survey_event(struct import *import, struct etl_record *record)
{
	tasks_mention(import, record->pid, record->tid, record->time_ns);
	if (record->form != FORM_MODERN)
		return;
	struct etl_descriptor descriptor = etl_record_descriptor(record);

	images_survey_method(import, record, &descriptor);
	if (embedded_is_piece(&descriptor))
		embedded_survey_piece(import, record);
	if (etl_record_has_items(record)) {
		struct etl_extras extras = etl_record_extras(record);

		walks_survey_item(import, &extras);
	}
}

static struct event_type *opaque_type(const struct etl_record *record,
				      const struct etl_descriptor *descriptor, struct cursor traits)
{
	cursor_le16(&traits);
	const char *provider = cursor_string(&traits);
	struct event_type *type = event_type_new(
		*provider ? provider : guid_format(descriptor->guid).text, descriptor->guid, NULL);

	type->id = descriptor->id;
	type->version = descriptor->version;
	type->level = descriptor->level;
	type->opcode = descriptor->opcode;
	type->task = descriptor->task;
	type->keywords = descriptor->keywords;
	type->has_short_pointers = record->pointer_bytes == 4;
	type->is_opaque = true;
	if (record->form == FORM_CLASSIC || record->form == FORM_KERNEL)
		type->class_guid = descriptor->guid;
	return type;
}

/* The descriptions still give it a provider's name. */
static void give_one_field(struct event_type *type, const char *name, const char *field,
			   enum value_type value_type)
{
	type->is_opaque = false;
	type->name = event_type_keep(type, name);
	event_type_add_field(type, field, value_type);
}

static struct event_type *describe(struct import *import, const struct etl_record *record,
				   const struct etl_descriptor *descriptor,
				   const struct etl_extras *extras)
{
	struct event_type *type = opaque_type(record, descriptor, extras->traits);

	if (import->providers->type_bytes > MOST_TYPE_BYTES)
		return type;
	if (record->group != GROUP_PROVIDER)
		return kernel_types_complete(type, record);
	if (cursor_left(&extras->schema))
		return tracelogging_complete(type, extras->schema);
	if (extras->is_one_string)
		give_one_field(type, "String", "Text", VALUE_WIDE_STRING);
	else if (embedded_is_piece(descriptor))
		give_one_field(type, "ManifestData", "Header", VALUE_BYTES);
	return metadata_complete(import, embedded_complete(import, type));
}

static void append_cursor(GString *out, struct cursor bytes)
{
	if (cursor_left(&bytes))
		g_string_append_len(out, (const char *)bytes.at, (ssize_t)cursor_left(&bytes));
}

static uint32_t write_type(struct import *import, const struct etl_record *record,
			   const struct etl_descriptor *descriptor, const struct etl_extras *extras)
{
	struct providers *providers = import->providers;
	struct signature signature = { *descriptor, record->form, record->pointer_bytes,
				       extras->is_one_string, cursor_left(&extras->schema) };
	GString *key = g_string_truncate(providers->scratch, 0);

	append_cursor(key, cursor_over(&signature, sizeof(signature)));
	append_cursor(key, extras->schema);
	append_cursor(key, extras->traits);
	uint32_t string = GPOINTER_TO_UINT(g_hash_table_lookup(providers->types, key));

	if (string)
		return string;
	AUTO(event_type) *type = describe(import, record, descriptor, extras);
	g_autofree char *text = event_type_format(type);

	providers->type_bytes += strlen(text);
	string = trace_write_string(import->writer, text);
	g_hash_table_insert(providers->types, g_string_new_len(key->str, (ssize_t)key->len),
			    GUINT_TO_POINTER(string));
	return string;
}

static void convert_event(struct import *import, struct etl_record *record)
{
	struct etl_descriptor descriptor = etl_record_descriptor(record);
	struct etl_extras extras = etl_record_extras(record);
	uint32_t tid = switches_thread_of(import, record);
	uint32_t type = write_type(import, record, &descriptor, &extras);
	bool has_activity =
		!guid_is_zero(extras.activity) || !guid_is_zero(extras.related_activity);
	struct walk walk = extras.address_bytes
				   ? walks_of_item(import, &extras)
				   : walks_find(import, tid, record->cpu, record->time_ns);
	struct cursor payload = record->payload;

	if (embedded_is_piece(&descriptor))
		payload = cursor_slice(&payload, MIN(cursor_left(&payload), PIECE_HEADER_BYTES));
	if (has_activity) {
		GString *joined = g_string_truncate(import->providers->scratch, 0);

		append_cursor(joined, cursor_over(&extras.activity, sizeof(struct guid)));
		append_cursor(joined, cursor_over(&extras.related_activity, sizeof(struct guid)));
		append_cursor(joined, payload);
		payload = cursor_over(joined->str, joined->len);
	}
	const int64_t values[EVENT_MAX_FIELDS] = {
		record->time_ns,
		[LOGGED_CPU] = record->cpu,
		[LOGGED_TID] = tid,
		[LOGGED_STACK] = etl_stack_write(import, record, tid, walk),
		[LOGGED_TYPE] = type,
		[LOGGED_PAYLOAD] = (int64_t)cursor_left(&payload),
		[LOGGED_HAS_ACTIVITY] = has_activity,
	};

	trace_write_with_bytes(import->writer, EVENT_PROVIDER_EVENT, values, payload.at);
}

static void finish(struct import *import)
{
	g_hash_table_unref(import->providers->types);
	g_string_free(import->providers->scratch, true);
	g_free(import->providers);
}

const struct hook provider_event_hook = { GROUP_PROVIDER, 0, UINT8_MAX, survey_event,
					  convert_event };
const struct area providers_area = { .begin = begin, .finish = finish };
