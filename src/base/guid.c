#include "base/guid.h"

#include <glib.h>

/* Where each byte's two digits are in the text. */
static const uint8_t places[] = { 6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34 };

bool guid_parse(const char *text, struct guid *out)
{
	size_t length = strlen(text);
	bool has_braces = *text == '{' && text[length - 1] == '}';
	g_autofree char *bare = has_braces ? g_strndup(text + 1, length - 2) : g_strdup(text);

	if (!g_uuid_string_is_valid(bare))
		return false;
	for (size_t i = 0; i < sizeof(places); i++)
		out->bytes[i] = (uint8_t)(g_ascii_xdigit_value(bare[places[i]]) << 4 |
					  g_ascii_xdigit_value(bare[places[i] + 1]));
	return true;
}

struct guid_text guid_format(struct guid guid)
{
	static const char digits[] = "0123456789abcdef";
	struct guid_text out = { "00000000-0000-0000-0000-000000000000" };

	for (size_t i = 0; i < sizeof(places); i++) {
		out.text[places[i]] = digits[guid.bytes[i] >> 4];
		out.text[places[i] + 1] = digits[guid.bytes[i] & 15];
	}
	return out;
}

char *guid_symbol_id(struct guid guid, uint32_t age)
{
	struct guid_text text = guid_format(guid);
	GString *id = g_string_sized_new(sizeof(text) + 2 * sizeof(age));

	for (const char *at = text.text; *at; at++)
		if (*at != '-')
			g_string_append_c(id, g_ascii_toupper(*at));
	g_string_append_printf(id, "%X", age);
	return g_string_free(id, false);
}

/* The SHA-1 of a fixed prefix and the name, in capitals and big-endian UTF-16, marked version 5. */
struct guid guid_of_name(const char *name)
{
	static const uint8_t prefix[] = { 0x48, 0x2c, 0x2d, 0xb2, 0xc3, 0x90, 0x47, 0xc8,
					  0x87, 0xf8, 0x1a, 0x15, 0xbf, 0xc1, 0x30, 0xfb };
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	g_autofree char *upper = g_utf8_strup(valid, -1);
	g_autofree gunichar2 *wide = g_utf8_to_utf16(upper, -1, NULL, NULL, NULL);
	uint8_t digest[20];
	struct guid guid;

	g_checksum_update(hash, prefix, sizeof(prefix));
	for (const gunichar2 *unit = wide; *unit; unit++)
		g_checksum_update(hash, (const uint8_t[]){ *unit >> 8, *unit & 0xff }, 2);
	g_checksum_get_digest(hash, digest, &(gsize){ sizeof(digest) });
	memcpy(&guid, digest, sizeof(guid));
	guid.bytes[7] = (guid.bytes[7] & 0x0f) | 0x50;
	return guid;
}
