#include "record/providers/spec.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "record/providers/tracefs.h"

#define USDT_PREFIX "usdt:"
#define PERFS_USDT_PREFIX "sdt_"

enum {
	LONGEST_SPEC = 1024,
	STACK_PROPERTY = 0x4, /* EVENT_ENABLE_PROPERTY_STACK_TRACE */
};

void provider_spec_clear(struct provider_spec *spec)
{
	g_clear_pointer(&spec->name, g_free);
	g_clear_pointer(&spec->probe, g_free);
}

static const struct named_number *find_name(const struct schema *schema, enum name_kind kind,
					    const char *name)
{
	g_autofree char *standard = g_strconcat("win:", name, NULL);

	return schema_find_name(schema, kind, name, NULL)
		       ?: schema_find_name(schema, kind, standard, NULL);
}

/* A mask, or names joined by commas or bars, in parentheses or not. */
static struct error *read_keywords(const char *text, const struct schema *schema, uint64_t *mask)
{
	g_auto(GStrv) words = g_strsplit_set(text, "(),|", -1);

	*mask = 0;
	for (char **word = words; *word; word++) {
		const struct named_number *named =
			find_name(schema, NAME_OF_KEYWORD, g_strstrip(*word));
		uint64_t bits = named ? named->value : 0;

		if (**word && !named && !text_to_number(*word, UINT64_MAX, &bits))
			return error_new(ERROR_USAGE, "'%.80s' is no mask such as 0x30, and %s",
					 *word,
					 schema ? "none of its keywords; `wevtutil gp` lists them"
						: "no manifest is installed to name its keywords");
		*mask |= bits;
	}
	*mask = *mask ?: UINT64_MAX;
	return NULL;
}

static struct error *read_level(const char *text, const struct schema *schema, uint8_t *level)
{
	const struct named_number *named = find_name(
		schema, NAME_OF_LEVEL, text_equal_nocase(text, "info") ? "Informational" : text);
	uint64_t number = named ? named->value : 0;

	if (*text && !named && !text_to_number(text, UINT8_MAX, &number))
		return error_new(
			ERROR_USAGE,
			"'%.80s' is no level; give 1 (critical) to 5 (verbose), or up to 255",
			text);
	*level = (uint8_t)number ?: UINT8_MAX;
	return NULL;
}

/* Every event has its user and session through its process, so those two ask for nothing more. */
static struct error *read_properties(const char *text, bool *takes_stacks)
{
	static const char *const known[] = { "stack", "sid", "tsid", NULL };
	g_autofree char *lower = g_ascii_strdown(text, -1);
	g_auto(GStrv) words = g_strsplit(lower, ",", -1);

	for (char **word = words; *word; word++) {
		uint64_t bits = g_str_equal(g_strstrip(*word), "stack") ? STACK_PROPERTY : 0;

		if (**word && !g_strv_contains(known, *word) &&
		    !text_to_number(*word, UINT32_MAX, &bits))
			return error_unknown_name("property", *word, known);
		*takes_stacks |= !!(bits & STACK_PROPERTY);
	}
	return NULL;
}

static const char *part_at(char **parts, unsigned index)
{
	return index < g_strv_length(parts) ? parts[index] : "";
}

static struct error *read_program(char **parts, const struct schema *schema,
				  struct provider_spec *spec)
{
	unsigned count = g_strv_length(parts);

	if (count > 4)
		return error_new(ERROR_USAGE,
				 "it has too many colons; write NAME:KEYWORDS:LEVEL:stack");
	/* The colons before it may be left out. */
	if (count > 1 && text_equal_nocase(parts[count - 1], "stack")) {
		spec->takes_stacks = true;
		*parts[count - 1] = '\0';
	}
	spec->is_installed = schema;
	if (schema)
		spec->guid = schema->guid;
	else if (!guid_parse(spec->name, &spec->guid) && *spec->name == '{')
		return error_new(ERROR_USAGE, "it is not a whole GUID");
	TRY(read_keywords(part_at(parts, 1), schema, &spec->keywords));
	TRY(read_level(part_at(parts, 2), schema, &spec->level));
	return read_properties(part_at(parts, 3), &spec->takes_stacks);
}

static struct error *check_tracepoint(const struct provider_spec *spec)
{
	g_autoptr(GPtrArray) events = tracefs_list(spec->name);

	for (unsigned i = 0; i < events->len; i++)
		if (fnmatch(spec->probe, events->pdata[i], FNM_CASEFOLD) == 0)
			return NULL;
	const char *const *known = (const char *const *)events->pdata;
	struct error *error = error_unknown_name("tracepoint", spec->probe, known);

	return text_nearest(spec->probe, known)
		       ? error
		       : error_advise(error, "`xlens providers tracepoints` lists them");
}

static struct error *read_probe(char **parts, bool is_usdt, struct provider_spec *spec)
{
	g_autoptr(GPtrArray) systems = tracefs_list(NULL);

	spec->kind = PROVIDER_USDT;
	spec->probe = g_strdup(part_at(parts, 1));
	if (!*spec->probe)
		return error_new(ERROR_USAGE,
				 "it names no probe; write PROVIDER:PROBE, or PROVIDER:*");
	for (unsigned i = 2; i < g_strv_length(parts); i++)
		TRY(read_properties(parts[i], &spec->takes_stacks));
	for (unsigned i = 0; !is_usdt && i < systems->len; i++) {
		if (!text_equal_nocase(systems->pdata[i], spec->name))
			continue;
		spec->kind = PROVIDER_TRACEPOINT;
		memcpy(spec->name, systems->pdata[i], strlen(spec->name));
		return check_tracepoint(spec);
	}
	return NULL;
}

/* Without the quotes that a shell has left, straight or curly. A level's win: is no separator. */
static char **split_spec(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GRegex) ignored =
		g_regex_new("['\"\\x{2018}\\x{2019}\\x{201c}\\x{201d}]|(?<=[:(,])win:", 0, 0, NULL);
	g_autofree char *plain = g_regex_replace_literal(ignored, valid, -1, 0, "", 0, NULL);
	char **parts = g_strsplit(plain, ":", -1);

	for (char **part = parts; *part; part++)
		g_strstrip(*part);
	return parts;
}

static struct error *read_spec(const char *text, struct known_providers *known,
			       struct provider_spec *spec)
{
	size_t skipped = !g_ascii_strncasecmp(text, USDT_PREFIX, strlen(USDT_PREFIX))
				 ? strlen(USDT_PREFIX)
			 : g_str_has_prefix(text, PERFS_USDT_PREFIX) ? strlen(PERFS_USDT_PREFIX)
								     : 0;
	g_auto(GStrv) parts = split_spec(text + skipped);
	const char *second = part_at(parts, 1);

	/* To xperf, a star says that the name gives the GUID. Here every name is matched as it is.
	 */
	spec->name = g_strdup(part_at(parts, 0) + (*part_at(parts, 0) == '*'));
	if (!*spec->name)
		return error_new(ERROR_USAGE, "it names no provider");
	const struct schema *schema = known_providers_find(known, spec->name);
	bool is_probe = !schema &&
			(g_ascii_isalpha(*second) || (*second && strchr("_*?", *second))) &&
			!text_equal_nocase(second, "stack") && !guid_parse(spec->name, &spec->guid);

	return skipped || is_probe ? read_probe(parts, skipped, spec)
				   : read_program(parts, schema, spec);
}

struct error *provider_spec_parse(const char *text, struct known_providers *known,
				  struct provider_spec *out)
{
	*out = (struct provider_spec){ PROVIDER_OF_PROGRAM };
	if (strlen(text) > LONGEST_SPEC)
		return error_new(ERROR_USAGE, "'%.40s...' is longer than %d bytes, the limit", text,
				 LONGEST_SPEC);
	return error_wrap(read_spec(text, known, out), "%.120s", text);
}

char *provider_spec_format(const struct provider_spec *spec)
{
	GString *text = g_string_new(spec->kind == PROVIDER_USDT ? USDT_PREFIX : "");

	g_string_append(text, spec->name);
	if (spec->probe)
		g_string_append_printf(text, ":%s", spec->probe);
	else if (spec->keywords != UINT64_MAX || spec->level != UINT8_MAX)
		g_string_append_printf(text, ":0x%" PRIx64 ":%u", spec->keywords, spec->level);
	return g_string_free(g_string_append(text, spec->takes_stacks ? ":stack" : ""), false);
}

struct error *provider_specs_parse(const char *list, struct known_providers *known, GArray **out)
{
	g_autoptr(GArray) specs = g_array_new(false, true, sizeof(struct provider_spec));
	g_auto(GStrv) texts = g_strsplit(list ?: "", "+", -1);

	g_array_set_clear_func(specs, (GDestroyNotify)provider_spec_clear);
	g_array_set_size(specs, g_strv_length(texts));
	for (unsigned i = 0; texts[i]; i++)
		TRY(provider_spec_parse(texts[i], known, provider_spec_at(specs, i)));
	*out = take(specs);
	return NULL;
}

bool provider_spec_names(const struct provider_spec *spec, const char *name, struct guid guid)
{
	return spec->kind == PROVIDER_OF_PROGRAM &&
	       (text_equal_nocase(spec->name, name) || guid_equal(spec->guid, guid));
}

bool provider_specs_want_probe(GArray *specs, enum provider_kind kind, const char *provider,
			       const char *probe, bool *takes_stacks)
{
	bool is_wanted = false;

	*takes_stacks = false;
	for (unsigned i = 0; i < specs->len; i++) {
		struct provider_spec *spec = provider_spec_at(specs, i);

		if (spec->kind != kind || !text_equal_nocase(spec->name, provider) ||
		    fnmatch(spec->probe, probe, FNM_CASEFOLD) != 0)
			continue;
		is_wanted = spec->is_found = true;
		*takes_stacks |= spec->takes_stacks;
	}
	return is_wanted;
}
