/* Appends values to a byte array in the forms that a cursor reads. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline void encode_le(GByteArray *out, uint64_t value, unsigned size)
{
	uint64_t little = GUINT64_TO_LE(value);

	g_byte_array_append(out, (const uint8_t *)&little, size);
}

static inline void encode_uleb(GByteArray *out, uint64_t value)
{
	uint8_t bytes[10];
	unsigned size = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[size++] = (uint8_t)(value | 0x80);
	bytes[size++] = (uint8_t)value;
	g_byte_array_append(out, bytes, size);
}

/* NULL is written as "". */
static inline void encode_string(GByteArray *out, const char *text)
{
	if (!text)
		text = "";
	g_byte_array_append(out, (const uint8_t *)text, strlen(text) + 1);
}
