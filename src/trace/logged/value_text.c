#include "trace/logged/value_text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "base/units.h"

enum {
	WINDOWS_AF_INET6 = 23
};

static double real_of(const struct value *value)
{
	float single;
	double real;

	if (value->field->type == VALUE_FLOAT)
		return *(float *)memcpy(&single, value->bytes.at, sizeof(single));
	return *(double *)memcpy(&real, value->bytes.at, sizeof(real));
}

/* `out` may be NULL. Bits that have no name come last, as a number. */
static bool append_name(GString *out, const struct value *value)
{
	const GArray *names = value->field->names;
	uint64_t number = value_integer(value);
	uint64_t left = number;
	bool has_name = false;

	for (unsigned i = 0; names && i < names->len && (left || !has_name); i++) {
		const struct value_name *name = &g_array_index(names, struct value_name, i);

		if (name->value != number && !(value->field->names_bits && name->value &&
					       (left & name->value) == name->value))
			continue;
		if (out)
			g_string_append(g_string_append(out, has_name ? "|" : ""), name->text);
		left &= ~name->value;
		has_name = true;
	}
	if (out && has_name && left)
		g_string_append_printf(out, "|0x%" PRIx64, left);
	return has_name;
}

enum value_kind value_kind(const struct value *value)
{
	enum value_type type = value->field->type;

	if (!value_is_simple(value))
		return KIND_COMPOUND;
	if (type == VALUE_POINTER)
		return KIND_NUMBER_TEXT;
	if (type == VALUE_BOOL8 || type == VALUE_BOOL32)
		return KIND_LITERAL;
	if (type == VALUE_FLOAT || type == VALUE_DOUBLE)
		return isfinite(real_of(value)) ? KIND_LITERAL : KIND_TEXT;
	if (!value_type_is_integer(type) || value->field->format == SHOWN_AS_IPV4)
		return KIND_TEXT;
	if (value->field->format == SHOWN_AS_PORT)
		return KIND_LITERAL;
	if (append_name(NULL, value))
		return KIND_NAMED;
	uint64_t number = value_integer(value);
	uint64_t magnitude = value_is_signed(value) && (int64_t)number < 0 ? -number : number;

	return magnitude <= LARGEST_EXACT_INTEGER ? KIND_INTEGER : KIND_NUMBER_TEXT;
}

/* With the fewest digits that read back as the same number. */
static void append_real(GString *out, const struct value *value)
{
	bool is_single = value->field->type == VALUE_FLOAT;
	double real = real_of(value);
	char text[32];

	for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, real);
		if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == real)
			break;
	}
	g_string_append(out, text);
}

static bool append_ip_address(GString *out, int family, struct cursor in)
{
	char text[INET6_ADDRSTRLEN];

	return cursor_left(&in) >= (family == AF_INET ? 4U : 16U) &&
	       g_string_append(out, inet_ntop(family, in.at, text, sizeof(text)));
}

static bool append_socket_address(GString *out, struct cursor in)
{
	uint16_t family = cursor_le16(&in);
	uint16_t port = ntohs(cursor_le16(&in));
	bool is_ipv6 = family == AF_INET6 || family == WINDOWS_AF_INET6;

	cursor_bytes(&in, is_ipv6 ? sizeof(uint32_t) : 0); /* the flow */
	if ((!is_ipv6 && family != AF_INET) || cursor_left(&in) < (is_ipv6 ? 16U : 4U))
		return false;
	append_ip_address(g_string_append(out, is_ipv6 ? "[" : ""), is_ipv6 ? AF_INET6 : AF_INET,
			  in);
	g_string_append_printf(out, "%s:%u", is_ipv6 ? "]" : "", port);
	return true;
}

static bool append_formatted(GString *out, const struct value *value)
{
	bool is_integer = value_type_is_integer(value->field->type);
	struct cursor in = value->bytes;

	switch (value->field->format) {
	case SHOWN_AS_HEX:
		if (is_integer)
			g_string_append_printf(out, "0x%" PRIx64, cursor_le(&in, cursor_left(&in)));
		return is_integer;
	case SHOWN_AS_PORT:
		if (is_integer)
			g_string_append_printf(out, "%u", ntohs(cursor_le16(&in)));
		return is_integer;
	case SHOWN_AS_IPV4:
		return is_integer && append_ip_address(out, AF_INET, in);
	case SHOWN_AS_IPV6:
		return value->field->type == VALUE_BYTES && append_ip_address(out, AF_INET6, in);
	case SHOWN_AS_SOCKET_ADDRESS:
		return value->field->type == VALUE_BYTES && append_socket_address(out, in);
	default:
		return false;
	}
}

static void append_system_time(GString *out, struct cursor in)
{
	unsigned parts[8]; /* the third is the weekday */

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		parts[i] = cursor_le16(&in);
	g_string_append_printf(out, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[0], parts[1],
			       parts[3], parts[4], parts[5], parts[6], parts[7]);
}

static void append_sid(GString *out, struct cursor in)
{
	uint64_t header = cursor_le64(&in); /* a revision, a count, and a big-endian authority */

	g_string_append_printf(out, "S-%u-%" PRIu64, (unsigned)(header & 0xff),
			       GUINT64_FROM_BE(header >> 16 << 16));
	while (cursor_left(&in))
		g_string_append_printf(out, "-%u", cursor_le32(&in));
}

static void append_simple(GString *out, const struct value *value)
{
	struct cursor in = value->bytes;
	g_autofree char *made = NULL;
	struct guid guid;

	switch (value->field->type) {
	case VALUE_POINTER:
		g_string_append_printf(out, "0x%" PRIx64, value_integer(value));
		break;
	case VALUE_BOOL8:
	case VALUE_BOOL32:
		g_string_append(out, value_integer(value) ? "true" : "false");
		break;
	case VALUE_FLOAT:
	case VALUE_DOUBLE:
		append_real(out, value);
		break;
	case VALUE_GUID:
		memcpy(&guid, in.at, sizeof(guid));
		g_string_append(out, guid_format(guid).text);
		break;
	case VALUE_FILETIME:
		g_string_append(out, made = time_format_utc(time_of_windows(value_integer(value))));
		break;
	case VALUE_SYSTEMTIME:
		append_system_time(out, in);
		break;
	case VALUE_STRING:
		if (cursor_left(&in))
			g_string_append_len(out, (const char *)in.at,
					    (gssize)strnlen((const char *)in.at, cursor_left(&in)));
		break;
	case VALUE_WIDE_STRING:
		text_append_utf16(out, in);
		break;
	case VALUE_BYTES:
		g_string_append(out, made = text_hex(in.at, cursor_left(&in)));
		break;
	case VALUE_SID:
		append_sid(out, in);
		break;
	default:
		g_string_append_printf(out, value_is_signed(value) ? "%" PRId64 : "%" PRIu64,
				       value_integer(value));
	}
}

void value_append(GString *out, const struct value *value)
{
	if (value->is_array) {
		g_string_append_c(out, '[');
		FOR_EACH_VALUE(item, values_inside(value))
			value_append_quoted(g_string_append(out, item > value + 1 ? ", " : ""),
					    item);
		g_string_append_c(out, ']');
	} else if (value->field->type == VALUE_STRUCT) {
		values_append(g_string_append_c(out, '{'), values_inside(value));
		g_string_append_c(out, '}');
	} else if (!(value_kind(value) == KIND_NAMED ? append_name(out, value)
						     : append_formatted(out, value))) {
		append_simple(out, value);
	}
}

void value_append_quoted(GString *out, const struct value *value)
{
	enum value_type type = value->field->type;
	const char *quote =
		!value->is_array && (type == VALUE_STRING || type == VALUE_WIDE_STRING) ? "\"" : "";

	value_append(g_string_append(out, quote), value);
	g_string_append(out, quote);
}

void values_append(GString *out, struct values values)
{
	FOR_EACH_VALUE(value, values) {
		g_string_append(g_string_append(out, value > values.first ? ", " : ""),
				value->field->name);
		value_append_quoted(g_string_append_c(out, '='), value);
	}
}

static void generate_text(yajl_gen json, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	yajl_gen_string(json, (const unsigned char *)valid, strlen(valid));
}

void value_generate(yajl_gen json, const struct value *value)
{
	enum value_kind kind = value_kind(value);

	if (value->is_array) {
		yajl_gen_array_open(json);
		FOR_EACH_VALUE(item, values_inside(value))
			value_generate(json, item);
		yajl_gen_array_close(json);
	} else if (kind == KIND_COMPOUND) {
		values_generate(json, values_inside(value));
	} else if (kind == KIND_INTEGER) {
		yajl_gen_integer(json, (int64_t)value_integer(value));
	} else {
		g_autoptr(GString) text = g_string_new(NULL);

		value_append(text, value);
		if (kind == KIND_LITERAL)
			yajl_gen_number(json, text->str, text->len);
		else
			generate_text(json, text->str);
	}
}

void values_generate(yajl_gen json, struct values values)
{
	yajl_gen_map_open(json);
	FOR_EACH_VALUE(value, values) {
		generate_text(json, value->field->name);
		value_generate(json, value);
	}
	yajl_gen_map_close(json);
}

static void append_piece(void *out, const char *text, size_t size)
{
	g_string_append_len(out, text, (gssize)size);
}

void values_append_json(GString *out, struct values values, const struct value *value)
{
	yajl_gen json = yajl_gen_alloc(NULL);

	yajl_gen_config(json, yajl_gen_print_callback, append_piece, out);
	if (value)
		value_generate(json, value);
	else
		values_generate(json, values);
	yajl_gen_free(json);
}

/* As FormatMessage() reads it: %2, or %2!d! with a format that the field's type makes needless. */
void values_append_message(GString *out, const char *message, struct values values)
{
	enum {
		LONGEST_MESSAGE = 1 << 20
	};

	for (const char *at = message; *at && out->len < LONGEST_MESSAGE; at++) {
		char *end;

		if (*at != '%' || !at[1]) {
			g_string_append_c(out, *at);
		} else if (!g_ascii_isdigit(*++at)) {
			g_string_append_c(out, strchr("ntrb", *at) ? ' ' : *at);
		} else {
			uint64_t place = g_ascii_strtoull(at, &end, 10);

			FOR_EACH_VALUE(value, values)
				if (--place == 0)
					value_append(out, value);
			at = *end == '!' && strchr(end + 1, '!') ? strchr(end + 1, '!') : end - 1;
		}
	}
}
