#include <string.h>

#include "fields.h"

enum {
	TOO_LARGE = AREA_MOST_PAYLOAD_BYTES + 1,
	COUNT_BYTES = sizeof(uint16_t),
	REPLACEMENT_CHARACTER = 0xfffd,
};

static const uint8_t widths[XLENS_TYPE_RELATED_ACTIVITY + 1] = {
	[XLENS_TYPE_INT8] = 1,	 [XLENS_TYPE_UINT8] = 1,  [XLENS_TYPE_INT16] = 2,
	[XLENS_TYPE_UINT16] = 2, [XLENS_TYPE_INT32] = 4,  [XLENS_TYPE_UINT32] = 4,
	[XLENS_TYPE_INT64] = 8,	 [XLENS_TYPE_UINT64] = 8, [XLENS_TYPE_FLOAT] = 4,
	[XLENS_TYPE_DOUBLE] = 8, [XLENS_TYPE_BOOL] = 1,	  [XLENS_TYPE_POINTER] = 8,
	[XLENS_TYPE_GUID] = 16,	 [XLENS_TYPE_BYTES] = 1,  [XLENS_TYPE_PACKED] = 1,
};

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t width_of(unsigned type)
{
	type &= ~XLENS_TYPE_ARRAY;
	return type < sizeof(widths) ? widths[type] : 0;
}

static size_t text_length(const char *text, size_t most)
{
	return text ? strnlen(text, smaller(most, TOO_LARGE)) : 0;
}

/* Steps `index` over it. 0 at the end. */
static uint32_t next_character(const struct xlens_field *field, size_t *index)
{
	const uint16_t *halves = field->value.address;

	if (!halves || *index >= field->count)
		return 0;
	uint32_t first = field->type == XLENS_TYPE_UTF16
				 ? halves[(*index)++]
				 : ((const uint32_t *)field->value.address)[(*index)++];

	if (field->type == XLENS_TYPE_UTF16 && first >> 10 == 0xd800 >> 10 &&
	    *index < field->count && halves[*index] >> 10 == 0xdc00 >> 10)
		return 0x10000 + ((first & 0x3ff) << 10 | (halves[(*index)++] & 0x3ff));
	return first >> 11 == 0xd800 >> 11 || first > 0x10ffff ? REPLACEMENT_CHARACTER : first;
}

/* The C library's converters depend on the locale and take locks. `out` may be NULL. */
static size_t to_utf8(const struct xlens_field *field, uint8_t *out, size_t room)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	size_t index = 0;
	size_t size = 0;

	for (uint32_t character; (character = next_character(field, &index));) {
		unsigned more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

		if (size + more >= room)
			break;
		for (unsigned i = 0; out && i <= more; i++)
			out[size + i] = i ? 0x80 | (character >> 6 * (more - i) & 0x3f)
					  : leads[more] | character >> 6 * more;
		size += more + 1;
	}
	return size;
}

static __attribute__((noinline)) size_t size_of(const struct xlens_field *field)
{
	size_t count = field->value.address ? smaller(field->count, TOO_LARGE) : 0;
	size_t size = COUNT_BYTES;

	switch (field->type) {
	case XLENS_TYPE_UTF16:
	case XLENS_TYPE_UTF32:
		return to_utf8(field, NULL, TOO_LARGE + sizeof(uint32_t)) + 1;
	case XLENS_TYPE_PACKED:
		return smaller(field->count, TOO_LARGE);
	case XLENS_TYPE_STRING | XLENS_TYPE_ARRAY:
		for (size_t i = 0; i < count && size < TOO_LARGE; i++)
			size += text_length(((char *const *)field->value.address)[i], SIZE_MAX) + 1;
		return size;
	default:
		return field->type == XLENS_TYPE_BYTES || (field->type & XLENS_TYPE_ARRAY)
			       ? size + count * width_of(field->type)
			       : width_of(field->type);
	}
}

static bool is_word(unsigned type)
{
	return type == XLENS_TYPE_INT64 || type == XLENS_TYPE_UINT64 || type == XLENS_TYPE_DOUBLE;
}

void payload_measure(struct payload *payload, const struct xlens_field *fields)
{
	size_t total = 0;
	unsigned i = 0;

	payload->fields = fields;
	payload->activity = payload->related_activity = NULL;
	for (; fields[i].type && i < AREA_MOST_FIELDS; i++) {
		const struct xlens_field *field = &fields[i];
		size_t size = sizeof(uint64_t);

		if (field->type == XLENS_TYPE_STRING)
			size = text_length(field->value.address, field->count) + 1;
		else if (!is_word(field->type))
			size = size_of(field);
		if (!size && field->type == XLENS_TYPE_ACTIVITY)
			payload->activity = field->value.address;
		if (!size && field->type == XLENS_TYPE_RELATED_ACTIVITY)
			payload->related_activity = field->value.address;
		payload->sizes[i] = (uint16_t)size;
		total += size;
	}
	payload->size = fields[i].type ? TOO_LARGE : total;
}

static void copy_or_clear(uint8_t *out, const void *bytes, size_t size)
{
	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

static void pack_strings(const struct xlens_field *field, uint8_t *out, size_t size)
{
	char *const *texts = field->value.address;

	memset(out, 0, size);
	for (size_t i = 0, at = 0; texts && i < field->count && at < size; i++) {
		size_t length = text_length(texts[i], size - at - 1);

		copy_or_clear(out + at, texts[i], length);
		at += length + 1;
	}
}

static void pack_counted(const struct xlens_field *field, uint8_t *out, size_t size)
{
	uint16_t count = field->value.address ? (uint16_t)field->count : 0;

	memcpy(out, &count, COUNT_BYTES);
	if (field->type == (XLENS_TYPE_STRING | XLENS_TYPE_ARRAY))
		pack_strings(field, out + COUNT_BYTES, size - COUNT_BYTES);
	else
		copy_or_clear(out + COUNT_BYTES, field->value.address, size - COUNT_BYTES);
}

static __attribute__((noinline)) void pack(const struct xlens_field *field, uint8_t *out,
					   size_t size)
{
	switch (field->type) {
	case XLENS_TYPE_FLOAT:
		memcpy(out, &(float){ (float)field->value.real }, sizeof(float));
		break;
	case XLENS_TYPE_UTF16:
	case XLENS_TYPE_UTF32:
		memset(out, 0, size);
		to_utf8(field, out, size - 1);
		break;
	case XLENS_TYPE_GUID:
	case XLENS_TYPE_PACKED:
		copy_or_clear(out, field->value.address, size);
		break;
	default:
		if (field->type == XLENS_TYPE_BYTES || (field->type & XLENS_TYPE_ARRAY))
			pack_counted(field, out, size);
		else
			memcpy(out, &field->value, size);
	}
}

void payload_pack(const struct payload *payload, uint8_t *out)
{
	const uint16_t *size = payload->sizes;

	for (const struct xlens_field *field = payload->fields; field->type;
	     field++, out += *size++) {
		if (is_word(field->type)) {
			memcpy(out, &field->value, sizeof(uint64_t));
		} else if (field->type == XLENS_TYPE_STRING) {
			copy_or_clear(out, field->value.address, *size - 1U);
			out[*size - 1] = 0;
		} else {
			pack(field, out, *size);
		}
	}
}
