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

#define UNIX_EPOCH_FOR_WINDOWS INT64_C(116444736000000000)

int64_t time_for_windows(int64_t unix_ns)
{
	return UNIX_EPOCH_FOR_WINDOWS + unix_ns / 100;
}

int64_t time_of_windows(uint64_t file_time)
{
	int64_t ticks = (int64_t)MIN(file_time, INT64_MAX) - UNIX_EPOCH_FOR_WINDOWS;

	return CLAMP(ticks, INT64_MIN / 100, INT64_MAX / 100) * 100;
}

struct error *size_parse(const char *text, uint64_t *out_bytes)
{
	static const char units[] = "KMGT";
	g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));
	g_autofree char *digits = g_strndup(upper, strspn(upper, "0123456789."));
	const char *unit = g_strchug(upper + strlen(digits));
	const char *power = *unit ? strchr(units, *unit) : NULL;
	char *end;
	double bytes = g_ascii_strtod(digits, &end);

	if (end != digits && !*end && !*unit && bytes > 0)
		return error_new(ERROR_USAGE, "'%.80s' has no unit; add K, M or G", text);
	if (*end || !power || !g_strv_contains((const char *[]){ "", "B", "IB", NULL }, unit + 1) ||
	    (bytes *= (double)(BYTES_PER_KB << 10 * (power - units))) < 1)
		return error_new(ERROR_USAGE, "'%.80s' is not a size; write 512K, 16M or 2G", text);
	*out_bytes = (uint64_t)MIN(bytes, (double)(UINT64_C(1) << 62));
	return NULL;
}

char *size_format(uint64_t bytes)
{
	if (bytes >= BYTES_PER_GB)
		return g_strdup_printf("%.4g GB", (double)bytes / BYTES_PER_GB);
	if (bytes >= BYTES_PER_MB)
		return g_strdup_printf("%.4g MB", (double)bytes / BYTES_PER_MB);
	return g_strdup_printf("%.0f KB", (double)bytes / BYTES_PER_KB);
}
