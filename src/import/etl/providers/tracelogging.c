/* The schema that each TraceLogging event carries. */
#include "import/etl/providers/providers.h"

enum {
	IN_TYPE_MASK = 0x1f,
	IN_TYPE_BYTES = 14,
	IN_TYPE_STRUCT = 24,
	SHAPE_MASK = 0x60,
	SHAPE_FIXED_ARRAY = 0x20,
	SHAPE_COUNTED_ARRAY = 0x40,
	SHAPE_CUSTOM = 0x60,
	MORE_FOLLOWS = 0x80,
};

enum {
	OUT_CHARACTER = 2,
	OUT_BOOLEAN = 3,
};

static const struct in_type {
	enum value_type type;
	enum value_format format;
	bool is_prefixed;
} in_types[] = {
	[1] = { VALUE_WIDE_STRING },
	{ VALUE_STRING },
	{ VALUE_INT8 },
	{ VALUE_UINT8 },
	{ VALUE_INT16 },
	{ VALUE_UINT16 },
	{ VALUE_INT32 },
	{ VALUE_UINT32 },
	{ VALUE_INT64 },
	{ VALUE_UINT64 },
	{ VALUE_FLOAT },
	{ VALUE_DOUBLE },
	{ VALUE_BOOL32 },
	[IN_TYPE_BYTES] = { VALUE_BYTES, .is_prefixed = true },
	{ VALUE_GUID },
	{ VALUE_POINTER },
	{ VALUE_FILETIME },
	{ VALUE_SYSTEMTIME },
	{ VALUE_SID },
	{ VALUE_UINT32, SHOWN_AS_HEX },
	{ VALUE_UINT64, SHOWN_AS_HEX },
	{ VALUE_WIDE_STRING, .is_prefixed = true },
	{ VALUE_STRING, .is_prefixed = true },
	[IN_TYPE_STRUCT] = { VALUE_STRUCT },
	{ VALUE_BYTES, .is_prefixed = true },
};

static const enum value_format out_formats[MORE_FOLLOWS] = {
	[4] = SHOWN_AS_HEX,
	[7] = SHOWN_AS_PORT,
	[8] = SHOWN_AS_IPV4,
	[9] = SHOWN_AS_IPV6,
	[10] = SHOWN_AS_SOCKET_ADDRESS,
	[14] = SHOWN_AS_HEX,
	[15] = SHOWN_AS_HEX,
	[37] = SHOWN_AS_HEX,
};

struct event_field *in_type_add_field(struct event_type *type, const char *name, unsigned in_type)
{
	if (!in_type || in_type >= G_N_ELEMENTS(in_types) || type->fields->len == MOST_EVENT_FIELDS)
		return NULL;
	struct event_field *field = event_type_add_field(type, name, in_types[in_type].type);

	field->format = in_types[in_type].format;
	field->length.kind = in_types[in_type].is_prefixed ? EXTENT_PREFIXED : EXTENT_NONE;
	return field;
}

static void skip_tags(struct cursor *in)
{
	while (cursor_u8(in) & MORE_FOLLOWS)
		;
}

/* An array of characters is a string, wherever a length can be written so. */
static void apply_out_type(struct event_field *field, unsigned out_type)
{
	unsigned width = value_type_is_integer(field->type) ? value_type_width(field->type) : 0;

	field->format = out_formats[out_type] ?: field->format;
	if (out_type == OUT_BOOLEAN && (width == 1 || width == 4))
		field->type = width == 1 ? VALUE_BOOL8 : VALUE_BOOL32;
	if (out_type != OUT_CHARACTER || (width != 1 && width != 2))
		return;
	field->type = width == 1 ? VALUE_STRING : VALUE_WIDE_STRING;
	field->length = (struct extent){ EXTENT_FIXED, 1 };
	if (field->count.kind == EXTENT_FIXED || (field->count.kind && width == 1)) {
		field->length = field->count;
		field->count = (struct extent){ EXTENT_NONE };
	}
}

static bool read_field(struct event_type *type, struct cursor *in, unsigned depth)
{
	const char *name = cursor_string(in);
	unsigned in_type = cursor_u8(in);
	unsigned out_type = in_type & MORE_FOLLOWS ? cursor_u8(in) : 0;
	unsigned shape = in_type & SHAPE_MASK;
	unsigned index = type->fields->len;
	struct event_field *field = in_type_add_field(
		type, name, shape == SHAPE_CUSTOM ? IN_TYPE_BYTES : in_type & IN_TYPE_MASK);

	if (!field || depth > MOST_STRUCT_DEPTH)
		return false;
	if (out_type & MORE_FOLLOWS)
		skip_tags(in);
	out_type &= MORE_FOLLOWS - 1;
	if (shape == SHAPE_CUSTOM)
		cursor_bytes(in, cursor_le16(in));
	else if (shape == SHAPE_FIXED_ARRAY)
		field->count = (struct extent){ EXTENT_FIXED, cursor_le16(in) };
	else if (shape == SHAPE_COUNTED_ARRAY)
		field->count.kind = EXTENT_PREFIXED;
	if (field->type != VALUE_STRUCT) {
		apply_out_type(field, out_type);
		return !in->failed;
	}
	for (unsigned members = out_type; members; members--)
		if (!read_field(type, in, depth + 1))
			return false;
	event_type_field(type, index)->member_count = type->fields->len - index - 1;
	return !in->failed;
}

struct event_type *tracelogging_complete(struct event_type *type, struct cursor schema)
{
	uint16_t size = cursor_le16(&schema);
	struct cursor in = cursor_slice(&schema, MAX(size, sizeof(size)) - sizeof(size));

	skip_tags(&in);
	type->name = event_type_keep(type, cursor_string(&in));
	type->is_opaque = in.failed;
	while (cursor_left(&in) && !type->is_opaque)
		type->is_opaque = !read_field(type, &in, 0);
	if (type->is_opaque)
		g_array_set_size(type->fields, 0);
	return type;
}
