#include "manifest/reading.h"

#include "base/text.h"

#define STRING_PREFIX "$(string."

enum {
	MOST_MADE_BYTES = 256 << 20,
	BYTES_PER_TEXT = 64,
};

struct error *reading_fail(const struct reading *reading, const struct element *element,
			   const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	return error_new(ERROR_FAILED, "%s:%u: %s", reading->path, element->line, cause);
}

struct error *reading_need(const struct reading *reading, const struct element *element,
			   const char *attribute, const char **value)
{
	*value = element_get(element, attribute) ?: "";
	return **value ? NULL
		       : reading_fail(reading, element, "<%s> needs the attribute %s",
				      element->name, attribute);
}

struct error *reading_number(const struct reading *reading, const struct element *element,
			     const char *attribute, uint64_t most, bool is_needed, uint64_t *number)
{
	const char *text = element_get(element, attribute) ?: "0";

	if (is_needed)
		TRY(reading_need(reading, element, attribute, &text));
	g_autofree char *bare = g_strstrip(g_strdup(text));

	if (text_to_number(bare, most, number))
		return NULL;
	return reading_fail(reading, element,
			    "the %s of <%s> must be a number from 0 to %" G_GUINT64_FORMAT
			    ", not '%.80s'",
			    attribute, element->name, most, text);
}

struct error *reading_spend(struct reading *reading, const struct element *element,
			    const char *text)
{
	reading->made_bytes += BYTES_PER_TEXT + strlen(text);
	if (reading->made_bytes <= MOST_MADE_BYTES)
		return NULL;
	return reading_fail(
		reading, element,
		"its events, each with its fields and maps, come to over 256 MB, the limit");
}

struct error *reading_message(struct reading *reading, const struct element *element,
			      const char **text)
{
	*text = element_get(element, "message") ?: "";
	if (g_str_has_prefix(*text, STRING_PREFIX) && g_str_has_suffix(*text, ")")) {
		g_autofree char *id = g_strdup(*text + strlen(STRING_PREFIX));

		id[strlen(id) - 1] = '\0';
		if (!(*text = g_hash_table_lookup(reading->strings, id)))
			return reading_fail(reading, element, "the string table has no '%.80s'",
					    id);
	}
	return reading_spend(reading, element, *text);
}
