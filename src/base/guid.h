/* GUIDs, laid out as Windows has them in memory: the first three groups are little-endian. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct guid {
	uint8_t bytes[16];
};

/* In lower case, and without braces. */
struct guid_text {
	char text[37];
};

/* In any case, with or without braces. */
bool guid_parse(const char *text, struct guid *out);

struct guid_text guid_format(struct guid guid);

/* As a symbol store names a build: in capitals, without dashes, and then its age. */
char *guid_symbol_id(struct guid guid, uint32_t age);

/* The one that TraceLogging and .NET's EventSource give a provider of that name. */
struct guid guid_of_name(const char *name);

static inline bool guid_equal(struct guid a, struct guid b)
{
	return memcmp(&a, &b, sizeof(a)) == 0;
}

static inline bool guid_is_zero(struct guid guid)
{
	return guid_equal(guid, (struct guid){ 0 });
}
