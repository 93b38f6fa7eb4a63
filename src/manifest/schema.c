#include "manifest/schema.h"

#include "base/text.h"

#define STANDARD(name, value)                                                                      \
	{                                                                                          \
		"win:" name, value, "", "", ""                                                     \
	}

/* clang-format off */
static const struct named_number standard_names[NAME_KIND_COUNT][13] = {
	[NAME_OF_KEYWORD] = {
		STANDARD("AnyKeyword", 0), STANDARD("ResponseTime", 1ULL << 48),
		STANDARD("WDIContext", 1ULL << 49), STANDARD("WDIDiag", 1ULL << 50),
		STANDARD("SQM", 1ULL << 51), STANDARD("AuditFailure", 1ULL << 52),
		STANDARD("AuditSuccess", 1ULL << 53), STANDARD("CorrelationHint", 1ULL << 54),
		STANDARD("EventlogClassic", 1ULL << 55),
	},
	[NAME_OF_LEVEL] = {
		STANDARD("LogAlways", 0), STANDARD("Critical", 1), STANDARD("Error", 2),
		STANDARD("Warning", 3), STANDARD("Informational", 4), STANDARD("Verbose", 5),
	},
	[NAME_OF_TASK] = { STANDARD("None", 0) },
	[NAME_OF_OPCODE] = {
		STANDARD("Info", 0), STANDARD("Start", 1), STANDARD("Stop", 2),
		STANDARD("DC_Start", 3), STANDARD("DC_Stop", 4), STANDARD("Extension", 5),
		STANDARD("Reply", 6), STANDARD("Resume", 7), STANDARD("Suspend", 8),
		STANDARD("Send", 9), STANDARD("Receive", 240),
	},
};
/* clang-format on */

struct schema *schema_new(const char *name, struct guid guid)
{
	struct schema *schema = g_new0(struct schema, 1);

	schema->texts = g_string_chunk_new(1024);
	schema->name = schema->symbol = g_string_chunk_insert(schema->texts, name);
	schema->guid = guid;
	for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++)
		schema->names[kind] = g_array_new(false, false, sizeof(struct named_number));
	schema->events = g_ptr_array_new_with_free_func((GDestroyNotify)event_type_free);
	return schema;
}

void schema_free(struct schema *schema)
{
	g_ptr_array_unref(schema->events);
	for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++)
		g_array_unref(schema->names[kind]);
	g_string_chunk_free(schema->texts);
	g_free(schema);
}

void schema_add_name(struct schema *schema, enum name_kind kind, struct named_number named)
{
	const char **texts[] = { &named.name, &named.symbol, &named.message, &named.task };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		*texts[i] = g_string_chunk_insert(schema->texts, *texts[i] ?: "");
	g_array_append_val(schema->names[kind], named);
}

const struct named_number *schema_find_name(const struct schema *schema, enum name_kind kind,
					    const char *name, const char *task)
{
	const struct named_number *best = NULL;
	int best_rank = 0;

	for (unsigned i = 0; schema && i < schema->names[kind]->len; i++) {
		const struct named_number *each =
			&g_array_index(schema->names[kind], struct named_number, i);

		if (!text_equal_nocase(each->name, name) ||
		    (*each->task && g_strcmp0(each->task, task) != 0))
			continue;
		int rank = 1 + !!*each->task + 2 * g_str_equal(each->name, name);

		best = rank > best_rank ? each : best;
		best_rank = MAX(rank, best_rank);
	}
	for (const struct named_number *each = standard_names[kind]; !best && each->name; each++)
		if (text_equal_nocase(each->name, name))
			best = each;
	return best;
}

const char *standard_name_of(enum name_kind kind, uint64_t value)
{
	for (const struct named_number *each = standard_names[kind]; each->name; each++)
		if (each->value == value)
			return each->name;
	return "";
}

/* A MOF class without a version, which is kept as 255, describes every one that has no class. */
static const struct event_type *find_event(const struct schema *schema,
					   const struct event_type *opaque)
{
	bool is_classic = !guid_is_zero(opaque->class_guid);
	const struct event_type *any_version = NULL;

	for (unsigned i = 0; i < schema->events->len; i++) {
		const struct event_type *type = schema->events->pdata[i];

		if (!guid_equal(type->class_guid, opaque->class_guid) ||
		    (is_classic ? type->opcode != opaque->opcode : type->id != opaque->id))
			continue;
		if (type->version == opaque->version)
			return type;
		any_version = is_classic && type->version == UINT8_MAX ? type : any_version;
	}
	return any_version;
}

struct event_type *schemas_complete(const GPtrArray *schemas, struct event_type *type)
{
	/* A classic record in a Windows trace names its class alone, not its provider. */
	bool is_of_any = guid_equal(type->class_guid, type->guid);

	for (unsigned i = 0; i < schemas->len; i++) {
		const struct schema *schema = schemas->pdata[i];
		bool is_its_own = guid_equal(schema->guid, type->guid);
		const struct event_type *described = type->is_opaque && (is_its_own || is_of_any)
							     ? find_event(schema, type)
							     : NULL;

		if (is_its_own && g_str_equal(type->provider, guid_format(type->guid).text))
			type->provider = event_type_keep(type, schema->name);
		if (!described)
			continue;
		struct event_type *complete = event_type_copy(described);

		complete->version = type->version;
		complete->level = type->level;
		complete->keywords = type->keywords;
		complete->has_short_pointers = type->has_short_pointers;
		event_type_free(type);
		return complete;
	}
	return type;
}
