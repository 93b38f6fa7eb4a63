#include "base/units.h"

#include <string.h>

#include "base/text.h"

#define LONGEST_TIME_NS (NS_PER_S * 3600 * 24 * 365)

static const struct {
	const char *name;
	int64_t ns;
} time_units[] = {
	{ "ns", 1 },
	{ "us", NS_PER_US },
	{ "µs", NS_PER_US },
	{ "μs", NS_PER_US },
	{ "ms", NS_PER_MS },
	{ "s", NS_PER_S },
	{ "sec", NS_PER_S },
	{ "m", 60 * NS_PER_S },
	{ "min", 60 * NS_PER_S },
	{ "h", 3600 * NS_PER_S },
};

static int64_t unit_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++)
		if (text_equal_nocase(name, time_units[i].name))
			return time_units[i].ns;
	return 0;
}

struct error *time_parse(const char *text, int64_t bare_unit_ns, int64_t *out_ns)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(text));
	g_autofree char *digits = g_strndup(trimmed, strspn(trimmed, "0123456789."));
	const char *unit = g_strchug(trimmed + strlen(digits));
	char *end;
	double number = g_ascii_strtod(digits, &end);
	int64_t unit_ns = *unit ? unit_named(unit) : bare_unit_ns;

	if (end == digits || *end || (*unit && !unit_ns))
		return error_new(ERROR_USAGE, "'%.80s' is not a time; write 1.5s, 200ms or 300us",
				 text);
	if (!unit_ns && number != 0)
		return error_new(ERROR_USAGE, "'%.80s' has no unit; add s, ms or us", text);
	double ns = number * (double)unit_ns + 0.5;

	if (!(ns <= (double)LONGEST_TIME_NS))
		return error_new(ERROR_USAGE, "'%.80s' is longer than the limit of a year", text);
	*out_ns = (int64_t)ns;
	return NULL;
}

char *time_format(int64_t ns)
{
	if (ns >= NS_PER_S)
		return g_strdup_printf("%.2f s", (double)ns / NS_PER_S);
	if (ns >= NS_PER_MS)
		return g_strdup_printf("%.4g ms", (double)ns / NS_PER_MS);
	return g_strdup_printf("%.4g us", (double)ns / NS_PER_US);
}

char *time_format_utc(int64_t unix_ns)
{
	g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
	g_autoptr(GDateTime) time = g_date_time_add(epoch, unix_ns / NS_PER_US);

	return g_date_time_format_iso8601(time);
}
