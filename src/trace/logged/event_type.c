#include "trace/logged/event_type.h"

#include <inttypes.h>

#include "base/text.h"

enum {
	MOST_WORDS = 8
};

static const char *const type_names[VALUE_TYPE_COUNT + 1] = {
	"int8",	    "uint8",	  "int16",  "uint16", "int32", "uint32", "int64",
	"uint64",   "pointer",	  "bool8",  "bool32", "float", "double", "guid",
	"filetime", "systemtime", "string", "utf16",  "bytes", "sid",	 "struct",
};

static const char *const format_names[VALUE_FORMAT_COUNT + 1] = {
	"", "hex", "ipv4", "ipv6", "port", "socket_address",
};

unsigned value_type_width(enum value_type type)
{
	static const uint8_t widths[VALUE_TYPE_COUNT] = { 1, 1, 2, 2, 4, 4,  8, 8,
							  8, 1, 4, 4, 8, 16, 8, 16 };

	return widths[type];
}

char *event_type_keep(struct event_type *type, const char *text)
{
	return g_strdelimit(g_string_chunk_insert(type->texts, text ?: ""), "\t\n", ' ');
}

static void clear_field(void *field)
{
	g_clear_pointer(&((struct event_field *)field)->names, g_array_unref);
}

struct event_type *event_type_new(const char *provider, struct guid guid, const char *name)
{
	struct event_type *type = g_new0(struct event_type, 1);

	type->texts = g_string_chunk_new(256);
	type->provider = event_type_keep(type, provider);
	type->guid = guid;
	type->name = event_type_keep(type, name);
	type->task_name = type->opcode_name = type->channel = type->message =
		event_type_keep(type, NULL);
	type->fields = g_array_new(false, false, sizeof(struct event_field));
	g_array_set_clear_func(type->fields, clear_field);
	return type;
}

void event_type_free(struct event_type *type)
{
	g_array_unref(type->fields);
	g_string_chunk_free(type->texts);
	g_free(type);
}

struct event_field *event_type_add_field(struct event_type *type, const char *name,
					 enum value_type value_type)
{
	struct event_field field = { event_type_keep(type, name), value_type };

	return event_type_field(type, g_array_append_val(type->fields, field)->len - 1);
}

void event_field_add_name(struct event_type *type, struct event_field *field, uint64_t value,
			  const char *text)
{
	struct value_name name = { value, event_type_keep(type, text) };

	field->names = field->names ?: g_array_new(false, false, sizeof(name));
	g_array_append_val(field->names, name);
}

static uint64_t number_of(const char *word)
{
	uint64_t number;

	return text_to_number(word, UINT64_MAX, &number) ? number : 0;
}

static unsigned index_in(const char *const *names, const char *word)
{
	unsigned index = 0;

	while (names[index] && !g_str_equal(names[index], word))
		index++;
	return index;
}

static struct extent parse_extent(const char *word)
{
	if (!*word || *word == '*')
		return (struct extent){ *word ? EXTENT_PREFIXED : EXTENT_NONE };
	return (struct extent){ *word == '@' ? EXTENT_OF_FIELD : EXTENT_FIXED,
				(uint32_t)number_of(word + (*word == '@')) };
}

static void parse_field(struct event_type *type, const char *const *words)
{
	enum value_type value_type = index_in(type_names, words[2]);

	type->is_opaque |= value_type == VALUE_TYPE_COUNT || type->fields->len == MOST_EVENT_FIELDS;
	if (type->is_opaque)
		return;
	struct event_field *field = event_type_add_field(type, words[1], value_type);

	field->count = parse_extent(words[3]);
	if (value_type == VALUE_STRUCT)
		field->member_count = (uint32_t)number_of(words[4]);
	else
		field->length = parse_extent(words[4]);
	field->format = index_in(format_names, words[5]) % VALUE_FORMAT_COUNT;
}

static void parse_event(struct event_type *type, const char *const *words)
{
	type->name = event_type_keep(type, words[1]);
	type->id = (uint16_t)number_of(words[2]);
	type->version = (uint8_t)number_of(words[3]);
	type->level = (uint8_t)number_of(words[4]);
	type->opcode = (uint8_t)number_of(words[5]);
	type->task = (uint16_t)number_of(words[6]);
	type->keywords = number_of(words[7]);
}

static void parse_line(struct event_type *type, const char *const *words)
{
	static const char *const text_keys[] = { "task", "opcode", "channel", "message", NULL };
	char **texts[] = { &type->task_name, &type->opcode_name, &type->channel, &type->message };
	bool is_bit = g_str_equal(words[0], "bit");

	if (g_str_equal(words[0], "field")) {
		parse_field(type, words);
	} else if ((is_bit || g_str_equal(words[0], "value")) && type->fields->len) {
		struct event_field *field = event_type_field(type, type->fields->len - 1);

		field->names_bits = is_bit;
		event_field_add_name(type, field, number_of(words[1]), words[2]);
	} else if (g_str_equal(words[0], "event")) {
		parse_event(type, words);
	} else if (g_str_equal(words[0], "provider") && !*type->provider) {
		type->provider = event_type_keep(type, words[1]);
		guid_parse(words[2], &type->guid);
	} else if (g_str_equal(words[0], "class")) {
		guid_parse(words[1], &type->class_guid);
	} else if (g_strv_contains(text_keys, words[0])) {
		*texts[index_in(text_keys, words[0])] = event_type_keep(type, words[1]);
	} else {
		type->is_opaque |= g_str_equal(words[0], "opaque");
		type->has_short_pointers |= g_str_equal(words[0], "32-bit");
	}
}

static bool is_sound_extent(const struct event_type *type, struct extent extent, size_t index)
{
	return extent.kind != EXTENT_OF_FIELD ||
	       (extent.number < index &&
		value_type_is_integer(event_type_field(type, extent.number)->type));
}

static bool are_sound(const struct event_type *type, size_t first, size_t end, unsigned depth)
{
	for (size_t i = first; i < end; i += 1 + event_type_field(type, i)->member_count) {
		const struct event_field *field = event_type_field(type, i);

		if (!is_sound_extent(type, field->count, i) ||
		    !is_sound_extent(type, field->length, i) || field->member_count >= end - i ||
		    (field->member_count &&
		     (depth == MOST_STRUCT_DEPTH ||
		      !are_sound(type, i + 1, i + 1 + field->member_count, depth + 1))))
			return false;
	}
	return true;
}

struct event_type *event_type_parse(const char *text)
{
	struct event_type *type = event_type_new(NULL, (struct guid){ 0 }, NULL);
	g_autofree char *copy = g_strdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		const char *words[MOST_WORDS];

		for (size_t i = 0; i < MOST_WORDS; i++)
			words[i] = strsep(&line, "\t") ?: "";
		parse_line(type, words);
	}
	type->is_opaque |= !are_sound(type, 0, type->fields->len, 0);
	if (type->is_opaque)
		g_array_set_size(type->fields, 0);
	return type;
}

static void append_extent(GString *out, struct extent extent)
{
	g_string_append(out, extent.kind == EXTENT_PREFIXED   ? "\t*"
			     : extent.kind == EXTENT_OF_FIELD ? "\t@"
							      : "\t");
	if (extent.kind == EXTENT_FIXED || extent.kind == EXTENT_OF_FIELD)
		g_string_append_printf(out, "%u", extent.number);
}

static void append_field(GString *out, const struct event_field *field)
{
	g_string_append_printf(out, "field\t%s\t%s", field->name, type_names[field->type]);
	append_extent(out, field->count);
	append_extent(out, field->type == VALUE_STRUCT
				   ? (struct extent){ EXTENT_FIXED, field->member_count }
				   : field->length);
	g_string_append_printf(out, "\t%s", format_names[field->format]);
	while (out->str[out->len - 1] == '\t')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
	for (unsigned i = 0; field->names && i < field->names->len; i++) {
		const struct value_name *name = &g_array_index(field->names, struct value_name, i);

		g_string_append_printf(out, "%s\t%" PRIu64 "\t%s\n",
				       field->names_bits ? "bit" : "value", name->value,
				       name->text);
	}
}

static void append_text(GString *out, const char *key, const char *text)
{
	if (*text)
		g_string_append_printf(out, "%s\t%s\n", key, text);
}

void event_type_append_layout(const struct event_type *type, GString *out)
{
	append_text(out, "task", type->task_name);
	append_text(out, "opcode", type->opcode_name);
	append_text(out, "channel", type->channel);
	append_text(out, "message", type->message);
	if (!guid_is_zero(type->class_guid))
		append_text(out, "class", guid_format(type->class_guid).text);
	if (type->is_opaque)
		g_string_append(out, "opaque\n");
	if (type->has_short_pointers)
		g_string_append(out, "32-bit\n");
	for (unsigned i = 0; i < type->fields->len; i++)
		append_field(out, event_type_field(type, i));
}

char *event_type_format(const struct event_type *type)
{
	GString *out = g_string_new(NULL);

	g_string_printf(out, "provider\t%s\t%s\nevent\t%s\t%u\t%u\t%u\t%u\t%u\t%" PRIu64 "\n",
			type->provider, guid_format(type->guid).text, type->name, type->id,
			type->version, type->level, type->opcode, type->task, type->keywords);
	event_type_append_layout(type, out);
	return g_string_free(out, false);
}

struct event_type *event_type_copy(const struct event_type *type)
{
	g_autofree char *text = event_type_format(type);

	return event_type_parse(text);
}

char *event_type_title(const struct event_type *type)
{
	if (*type->name)
		return g_strdup(type->name);
	if (*type->task_name && !type->opcode && guid_is_zero(type->class_guid))
		return g_strdup(type->task_name);
	if (*type->task_name && *type->opcode_name)
		return g_strconcat(type->task_name, "/", name_without_win(type->opcode_name), NULL);
	if (!guid_is_zero(type->class_guid))
		return g_strdup_printf("%s/%u", guid_format(type->class_guid).text, type->opcode);
	return g_strdup_printf("Event%u", type->id);
}
