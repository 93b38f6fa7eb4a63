/* Decoded values as text and as JSON. The text is not yet safe for a terminal. */
#pragma once

#include <yajl/yajl_gen.h>

#include "trace/logged/payload.h"

/* Beyond this, a reader of JSON may not keep an integer exact. */
#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

enum value_kind {
	KIND_INTEGER,	  /* within LARGEST_EXACT_INTEGER */
	KIND_NUMBER_TEXT, /* a larger one or an address, which JSON has as a string */
	KIND_NAMED,	  /* an integer that has a name */
	KIND_LITERAL,	  /* any other number, true or false */
	KIND_TEXT,
	KIND_COMPOUND,
};

enum value_kind value_kind(const struct value *value);

/* Text is in quotes only inside an array or a struct. */
void value_append(GString *out, const struct value *value);

/* The same, but always with the quotes. */
void value_append_quoted(GString *out, const struct value *value);

/* As in `id=7, path="/etc"`. */
void values_append(GString *out, struct values values);

void value_generate(yajl_gen json, const struct value *value);

/* An object with a member for each. */
void values_generate(yajl_gen json, struct values values);

/* The JSON of `value`, or if that is NULL of `values`. */
void values_append_json(GString *out, struct values values, const struct value *value);

/* A type's message, with the values in their places. */
void values_append_message(GString *out, const char *message, struct values values);
