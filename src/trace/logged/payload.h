/* Splits an event's payload into its values. Any bytes will do, with any type. */
#pragma once

#include "base/cursor.h"
#include "trace/logged/event_type.h"

/* The field of the bytes that a type does not account for. */
#define UNDECODED_FIELD "undecoded"

struct payload {
	struct guid activity;
	struct guid related_activity;
	struct cursor bytes;
};

/* From the `payload` and `has_activity` of a trace's row. */
struct payload payload_open(struct cursor stored, bool has_activity);

/* An array or a struct is followed by what it holds, so the next value is `value + value->size`. */
struct value {
	const struct event_field *field;
	struct cursor bytes; /* without a count before it, or a NUL after it */
	uint32_t size;
	bool is_array;
};

struct values {
	const struct value *first;
	const struct value *end;
};

#define FOR_EACH_VALUE(each, values)                                                               \
	for (const struct value *each = (values).first; each < (values).end; each += each->size)

static inline struct values values_inside(const struct value *value)
{
	return (struct values){ value + 1, value + value->size };
}

static inline bool value_is_simple(const struct value *value)
{
	return !value->is_array && value->field->type != VALUE_STRUCT;
}

static inline GArray *value_buffer_new(void)
{
	return g_array_sized_new(false, false, sizeof(struct value), 16);
}

/* The result is good until `buffer` is used again. */
struct values payload_decode(const struct event_type *type, struct cursor bytes, GArray *buffer);

/* Of an integer, with its sign extended. */
uint64_t value_integer(const struct value *value);

static inline bool value_is_signed(const struct value *value)
{
	return value_type_is_integer(value->field->type) && value->field->type % 2 == 0;
}
