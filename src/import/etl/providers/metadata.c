/* The descriptions of events and of their maps that a merge adds: TRACE_EVENT_INFO, as it is. */
#include "import/etl/providers/providers.h"

enum {
	OPCODE_EVENT = 32,
	OPCODE_MAP = 33,
	SOURCE_MANIFEST = 0,
	MAP_IS_OF_BITS = 0x2,
	PROPERTY_BYTES = 24,
	FIRST_PROPERTY = 112,
	LONGEST_NAME_BYTES = 512,
	MOST_NAMED_VALUES = 4096, /* in one type */
};

/* Where a description has each number. Those up to the event's name are offsets of text. */
enum {
	AT_SOURCE = 48,
	AT_PROVIDER = 52,
	AT_CHANNEL = 60,
	AT_TASK = 68,
	AT_OPCODE = 72,
	AT_MESSAGE = 76,
	AT_EVENT_NAME = 92,
	AT_TOP_LEVEL_COUNT = 104,
};

enum {
	PROPERTY_IS_STRUCT = 0x1,
	PROPERTY_HAS_LENGTH_FIELD = 0x2,
	PROPERTY_HAS_COUNT_FIELD = 0x4,
	PROPERTY_HAS_FIXED_COUNT = 0x20,
	IN_TYPE_BINARY = 14,
	IN_TYPE_STRUCT = 24,
	OUT_TYPE_IPV6 = 24,
};

/* Not numbered as TraceLogging's are. */
static const enum value_format out_formats[] = {
	[16] = SHOWN_AS_HEX,
	[17] = SHOWN_AS_HEX,
	[18] = SHOWN_AS_HEX,
	[19] = SHOWN_AS_HEX,
	[22] = SHOWN_AS_PORT,
	[23] = SHOWN_AS_IPV4,
	[OUT_TYPE_IPV6] = SHOWN_AS_IPV6,
	[25] = SHOWN_AS_SOCKET_ADDRESS,
	[29] = SHOWN_AS_HEX,
	[31] = SHOWN_AS_HEX,
	[32] = SHOWN_AS_HEX,
};

struct metadata {
	GHashTable *events; /* payloads; the keys of these three begin with a GUID, as text */
	GHashTable *maps;
	GHashTable *provider_names;
};

struct describing {
	const struct metadata *metadata;
	struct event_type *type;
	struct cursor info;
	uint16_t places[MOST_EVENT_FIELDS]; /* of each property among the fields, plus one */
	unsigned named_values;
};

static GHashTable *table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static void begin(struct import *import)
{
	import->metadata = g_new(struct metadata, 1);
	*import->metadata =
		(struct metadata){ table_new((GDestroyNotify)g_bytes_unref),
				   table_new((GDestroyNotify)g_bytes_unref), table_new(g_free) };
}

static uint32_t number_at(struct cursor in, size_t offset)
{
	cursor_bytes(&in, offset);
	return cursor_le32(&in);
}

/* Many end in a space. */
static char *text_at(struct cursor in, uint32_t offset, size_t most_bytes)
{
	cursor_bytes(&in, offset ?: cursor_left(&in));
	return g_strchomp(etl_text_of(cursor_slice(&in, MIN(cursor_left(&in), most_bytes))));
}

static char *event_key(struct guid guid, bool is_classic, unsigned number, unsigned version)
{
	return g_strdup_printf("%s %d %u %u", guid_format(guid).text, is_classic, number, version);
}

static void survey_event(struct import *import, struct etl_record *record)
{
	struct cursor info = record->payload;
	struct guid provider = etl_read_guid(&record->payload);
	struct guid class = etl_read_guid(&record->payload);
	bool is_classic = number_at(info, AT_SOURCE) != SOURCE_MANIFEST;
	struct etl_descriptor descriptor;

	etl_read_descriptor(&record->payload, &descriptor);
	if (record->payload.failed)
		return;
	g_hash_table_insert(import->metadata->events,
			    event_key(is_classic ? class : provider, is_classic,
				      is_classic ? descriptor.opcode : descriptor.id,
				      descriptor.version),
			    g_bytes_new(info.at, cursor_left(&info)));
	g_hash_table_insert(import->metadata->provider_names,
			    g_strdup(guid_format(is_classic ? class : provider).text),
			    text_at(info, number_at(info, AT_PROVIDER), LONGEST_NAME_BYTES));
}

static char *map_key(struct guid provider, struct cursor in, uint32_t name_offset)
{
	g_autofree char *name = text_at(in, name_offset, LONGEST_NAME_BYTES);

	return g_strconcat(guid_format(provider).text, name, NULL);
}

static void survey_map(struct import *import, struct etl_record *record)
{
	struct guid provider = etl_read_guid(&record->payload);
	struct cursor map = record->payload;

	g_hash_table_insert(import->metadata->maps, map_key(provider, map, number_at(map, 0)),
			    g_bytes_new(map.at, cursor_left(&map)));
}

static void apply_map(struct describing *describing, struct event_field *field,
		      uint32_t name_offset)
{
	g_autofree char *key = map_key(describing->type->guid, describing->info, name_offset);
	GBytes *bytes = g_hash_table_lookup(describing->metadata->maps, key);

	if (!bytes)
		return;
	struct cursor map = cursor_over_bytes(bytes);
	struct cursor in = map;

	cursor_le32(&in);
	field->names_bits = cursor_le32(&in) & MAP_IS_OF_BITS;
	uint32_t count = (uint32_t)cursor_le64(&in); /* and the values' type */

	for (; count && cursor_left(&in) && describing->named_values++ < MOST_NAMED_VALUES;
	     count--) {
		g_autofree char *name = text_at(map, cursor_le32(&in), LONGEST_NAME_BYTES);

		event_field_add_name(describing->type, field, cursor_le32(&in), name);
	}
}

static struct extent extent_of(const struct describing *describing, bool is_field, uint16_t number)
{
	if (!is_field)
		return (struct extent){ EXTENT_FIXED, number };
	/* A reference to no earlier field leaves the type opaque. */
	return (struct extent){ EXTENT_OF_FIELD, number < MOST_EVENT_FIELDS
							 ? describing->places[number] - 1U
							 : UINT32_MAX };
}

static bool add_property(struct describing *describing, size_t index, unsigned depth)
{
	struct event_type *type = describing->type;
	struct cursor in = describing->info;

	cursor_bytes(&in, FIRST_PROPERTY + index * PROPERTY_BYTES);
	uint32_t flags = cursor_le32(&in);
	g_autofree char *name = text_at(describing->info, cursor_le32(&in), LONGEST_NAME_BYTES);
	uint16_t in_type = cursor_le16(&in);  /* or a struct's first member */
	uint16_t out_type = cursor_le16(&in); /* or its count of them */
	uint32_t map = cursor_le32(&in);
	uint16_t count = cursor_le16(&in);
	uint16_t length = cursor_le16(&in);
	unsigned place = type->fields->len;
	struct event_field *field = in_type_add_field(
		type, name, flags & PROPERTY_IS_STRUCT ? IN_TYPE_STRUCT : in_type);

	if (!field || in.failed || index >= MOST_EVENT_FIELDS || depth > MOST_STRUCT_DEPTH)
		return false;
	describing->places[index] = (uint16_t)(place + 1);
	if (count > 1 || (flags & (PROPERTY_HAS_COUNT_FIELD | PROPERTY_HAS_FIXED_COUNT)))
		field->count = extent_of(describing, flags & PROPERTY_HAS_COUNT_FIELD, count);
	if (flags & PROPERTY_IS_STRUCT) {
		for (unsigned i = 0; i < out_type; i++)
			if (!add_property(describing, in_type + i, depth + 1))
				return false;
		event_type_field(type, place)->member_count = type->fields->len - place - 1;
		return true;
	}
	if (out_type < G_N_ELEMENTS(out_formats))
		field->format = out_formats[out_type] ?: field->format;
	if (in_type == IN_TYPE_BINARY)
		field->length =
			(struct extent){ out_type == OUT_TYPE_IPV6 ? EXTENT_FIXED : EXTENT_NONE,
					 16 };
	if (!value_type_width(field->type) && (length || (flags & PROPERTY_HAS_LENGTH_FIELD)))
		field->length = extent_of(describing, flags & PROPERTY_HAS_LENGTH_FIELD, length);
	if (map)
		apply_map(describing, field, map);
	return true;
}

static char *keep_text(const struct describing *describing, size_t at)
{
	g_autofree char *text =
		text_at(describing->info, number_at(describing->info, at), SIZE_MAX);

	return event_type_keep(describing->type, text);
}

static void describe(struct describing *describing)
{
	struct event_type *type = describing->type;
	uint32_t count = number_at(describing->info, AT_TOP_LEVEL_COUNT);

	type->task_name = keep_text(describing, AT_TASK);
	type->opcode_name = keep_text(describing, AT_OPCODE);
	type->channel = keep_text(describing, AT_CHANNEL);
	type->message = keep_text(describing, AT_MESSAGE);
	type->name = keep_text(describing, AT_EVENT_NAME);
	type->is_opaque = false;
	for (uint32_t i = 0; i < count && !type->is_opaque; i++)
		type->is_opaque = !add_property(describing, i, 0);
	if (type->is_opaque)
		g_array_set_size(type->fields, 0);
}

struct event_type *metadata_complete(const struct import *import, struct event_type *type)
{
	bool is_classic = !guid_is_zero(type->class_guid);
	g_autofree char *key = event_key(type->guid, is_classic,
					 is_classic ? type->opcode : type->id, type->version);
	GBytes *info = g_hash_table_lookup(import->metadata->events, key);
	const char *provider =
		g_hash_table_lookup(import->metadata->provider_names, guid_format(type->guid).text);

	if (provider && *provider && g_str_equal(type->provider, guid_format(type->guid).text))
		type->provider = event_type_keep(type, provider);
	if (info && type->is_opaque)
		describe(&(struct describing){ import->metadata, type, cursor_over_bytes(info) });
	return type;
}

static void finish(struct import *import)
{
	g_hash_table_unref(import->metadata->events);
	g_hash_table_unref(import->metadata->maps);
	g_hash_table_unref(import->metadata->provider_names);
	g_free(import->metadata);
}

static const struct hook hooks[] = {
	{ GROUP_METADATA, OPCODE_EVENT, OPCODE_EVENT, survey_event },
	{ GROUP_METADATA, OPCODE_MAP, OPCODE_MAP, survey_map },
	END_OF_HOOKS,
};

const struct area metadata_area = { hooks, begin, .finish = finish };
