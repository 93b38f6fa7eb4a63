#include "trace/definitions.h"

enum {
	MOST_LEVELS = 256
};

struct definitions {
	GArray *by_id[DEFINITION_TYPES];
	uint32_t lowest_free[DEFINITION_TYPES]; /* no id below this is */
	uint32_t batch;
	bool is_indexed;
	GHashTable *strings;  /* ids, by text */
	struct id_map stacks; /* by parent and frame */
};

struct definition_set {
	const struct definitions *definitions;
	uint8_t *members[DEFINITION_TYPES]; /* by id */
};

static const size_t sizes[DEFINITION_TYPES] = {
	sizeof(struct defined_string),
	sizeof(struct defined_module),
	sizeof(struct defined_frame),
	sizeof(struct defined_stack),
};

static uint32_t first_id(enum field_type type)
{
	return type == FIELD_STACK ? STACK_FIRST_ID : 1;
}

uint32_t definitions_id_limit(const struct definitions *definitions, enum field_type type)
{
	return definitions->by_id[type - FIELD_STRING]->len;
}

static void *place_of(const struct definitions *definitions, enum field_type type, int64_t id)
{
	return definitions->by_id[type - FIELD_STRING]->data + id * sizes[type - FIELD_STRING];
}

static void *find(const struct definitions *definitions, enum field_type type, int64_t id)
{
	if ((uint64_t)id >= definitions_id_limit(definitions, type))
		return NULL;
	uint32_t *used = place_of(definitions, type, id);

	return *used ? used : NULL;
}

const void *definitions_find(const struct definitions *definitions, enum field_type type,
			     int64_t id)
{
	return find(definitions, type, id);
}

const char *definitions_text(const struct definitions *definitions, int64_t string)
{
	const struct defined_string *found = find(definitions, FIELD_STRING, string);

	return found ? found->text : "";
}

struct definitions *definitions_new(void)
{
	struct definitions *definitions = g_new0(struct definitions, 1);

	for (int i = 0; i < DEFINITION_TYPES; i++)
		definitions->by_id[i] = g_array_new(false, true, sizes[i]);
	definitions->batch = 1;
	definitions->is_indexed = true;
	definitions->strings = g_hash_table_new(g_str_hash, g_str_equal);
	return definitions;
}

static void undefine(struct definitions *definitions, enum field_type type, uint32_t id)
{
	void *place = find(definitions, type, id);

	if (!place)
		return;
	if (type == FIELD_STRING) {
		g_hash_table_remove(definitions->strings, ((struct defined_string *)place)->text);
		g_free(((struct defined_string *)place)->text);
	} else if (type == FIELD_MODULE) {
		g_clear_pointer(&((struct defined_module *)place)->image, g_bytes_unref);
	} else if (type == FIELD_FRAME) {
		g_free(((struct defined_frame *)place)->levels);
	}
	memset(place, 0, sizes[type - FIELD_STRING]);
}

void definitions_free(struct definitions *definitions)
{
	g_hash_table_remove_all(definitions->strings);
	for (enum field_type type = FIELD_STRING; type <= FIELD_STACK; type++) {
		for (uint32_t id = 0; id < definitions_id_limit(definitions, type); id++)
			undefine(definitions, type, id);
		g_array_unref(definitions->by_id[type - FIELD_STRING]);
	}
	g_hash_table_unref(definitions->strings);
	id_map_clear(&definitions->stacks);
	g_free(definitions);
}

static void define(struct definitions *definitions, enum field_type type, const int64_t *values,
		   struct cursor bytes)
{
	uint32_t id = (uint32_t)values[DEFINITION_ID];
	uint32_t used = definitions->batch;

	/* Parents come first, which rules out loops. */
	if (id < first_id(type) || (type == FIELD_STACK && values[STACK_PARENT] >= id))
		return;
	undefine(definitions, type, id);
	if (id >= definitions_id_limit(definitions, type))
		g_array_set_size(definitions->by_id[type - FIELD_STRING], id + 1);
	void *place = place_of(definitions, type, id);

	if (type == FIELD_STRING) {
		char *text = g_strndup((const char *)bytes.at, cursor_left(&bytes)) ?: g_strdup("");

		*(struct defined_string *)place = (struct defined_string){ used, text };
		if (definitions->is_indexed)
			g_hash_table_replace(definitions->strings, text, GUINT_TO_POINTER(id));
	} else if (type == FIELD_MODULE) {
		*(struct defined_module *)place =
			(struct defined_module){ used, values[MODULE_KIND], values[MODULE_NAME],
						 values[MODULE_PATH], values[MODULE_BUILD_ID] };
	} else if (type == FIELD_FRAME) {
		*(struct defined_frame *)place =
			(struct defined_frame){ used, values[FRAME_MODULE], values[FRAME_ADDRESS],
						values[FRAME_IS_RETURN], values[FRAME_IS_GUESSED] };
	} else {
		*(struct defined_stack *)place =
			(struct defined_stack){ used, values[STACK_PARENT], values[STACK_FRAME] };
		if (definitions->is_indexed)
			id_map_put(&definitions->stacks, values[STACK_PARENT], values[STACK_FRAME],
				   id);
	}
}

static void add_content(struct definitions *definitions, const int64_t *values, struct cursor image)
{
	struct defined_module *module = find(definitions, FIELD_MODULE, values[CONTENT_MODULE]);

	if (!module)
		return;
	module->hash = (uint32_t)values[CONTENT_HASH] ?: module->hash;
	if (cursor_left(&image) && !module->image)
		module->image = g_bytes_new(image.at, cursor_left(&image));
}

static void add_level(struct definitions *definitions, const int64_t *values)
{
	struct defined_frame *frame = find(definitions, FIELD_FRAME, values[SYMBOL_FRAME]);
	int64_t depth = values[SYMBOL_DEPTH];

	if (!frame || (depth && depth != frame->level_count) || depth >= MOST_LEVELS)
		return;
	frame->level_count = (uint16_t)(depth + 1);
	frame->levels = g_renew(struct defined_level, frame->levels, frame->level_count);
	frame->levels[depth] =
		(struct defined_level){ values[SYMBOL_FUNCTION], values[SYMBOL_IS_MADE_UP],
					values[SYMBOL_SOURCE], values[SYMBOL_LINE] };
}

void definitions_add(struct definitions *definitions, enum event_kind kind, const int64_t *values,
		     struct cursor bytes)
{
	if (kind == EVENT_MODULE_CONTENT)
		add_content(definitions, values, bytes);
	else if (kind == EVENT_SYMBOL)
		add_level(definitions, values);
	else
		define(definitions, event_schemas[kind].fields[DEFINITION_ID].type, values, bytes);
}

struct definitions *definitions_load(struct trace *trace)
{
	struct definitions *definitions = definitions_new();

	definitions->is_indexed = false;
	for (enum event_kind kind = 0; !event_has_time(kind); kind++) {
		AUTO(events) *events = trace_read(trace, kind, ALL_TIME);

		for (size_t row = 0; row < events->count; row++) {
			struct event event = trace_event_at(trace, kind, events, row);
			struct cursor bytes = { 0 };

			if (kind == EVENT_STRING || kind == EVENT_MODULE_CONTENT)
				bytes = events_bytes(events, row,
						     kind == EVENT_STRING ? STRING_BYTES
									  : CONTENT_IMAGE);
			if (event.values[DEFINITION_ID] < events_id_limit(events))
				definitions_add(definitions, kind, event.values, bytes);
		}
	}
	return definitions;
}

uint32_t definitions_find_string(const struct definitions *definitions, const char *text)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(definitions->strings, text));
}

uint32_t definitions_find_stack(const struct definitions *definitions, uint32_t parent,
				uint32_t frame)
{
	return id_map_get(&definitions->stacks, parent, frame);
}

uint32_t definitions_free_id(struct definitions *definitions, enum field_type type, uint32_t above)
{
	enum {
		LONGEST_SEARCH = 4096
	};
	uint32_t *lowest = &definitions->lowest_free[type - FIELD_STRING];

	for (*lowest = MAX(*lowest, first_id(type)); find(definitions, type, *lowest);)
		++*lowest;
	for (uint32_t id = MAX(*lowest, above + 1), tries = 0; tries < LONGEST_SEARCH;
	     id++, tries++)
		if (!find(definitions, type, id))
			return id;
	return definitions_id_limit(definitions, type);
}

void definitions_begin_batch(struct definitions *definitions, uint32_t batch)
{
	definitions->batch = batch;
}

void definitions_note_uses(struct definitions *definitions, enum event_kind kind,
			   const int64_t *values)
{
	for (const struct field *field = event_schemas[kind].fields; field->name;
	     field++, values++) {
		uint32_t *used =
			field_is_id(field->type) ? find(definitions, field->type, *values) : NULL;

		if (used)
			*used = definitions->batch;
	}
}

struct definition_set *definitions_used_since(const struct definitions *definitions, uint32_t batch)
{
	struct definition_set *set = g_new(struct definition_set, 1);

	set->definitions = definitions;
	for (enum field_type type = FIELD_STRING; type <= FIELD_STACK; type++) {
		uint32_t limit = definitions_id_limit(definitions, type);
		uint8_t *members = set->members[type - FIELD_STRING] = g_malloc0(limit + 1);

		for (uint32_t id = 0; id < limit; id++)
			members[id] = *(uint32_t *)place_of(definitions, type, id) >= batch;
	}
	return set;
}

void definition_set_free(struct definition_set *set)
{
	for (int i = 0; i < DEFINITION_TYPES; i++)
		g_free(set->members[i]);
	g_free(set);
}

void definition_set_add(struct definition_set *set, enum field_type type, int64_t id)
{
	if (find(set->definitions, type, id))
		set->members[type - FIELD_STRING][id] = true;
}

void definition_set_add_uses(struct definition_set *set, const struct event *event)
{
	const struct field *fields = event_schemas[event->kind].fields;

	for (unsigned i = 0; fields[i].name; i++)
		if (field_is_id(fields[i].type))
			definition_set_add(set, fields[i].type, event->values[i]);
}

bool definition_set_has(const struct definition_set *set, enum field_type type, uint32_t id)
{
	return id < definitions_id_limit(set->definitions, type) &&
	       set->members[type - FIELD_STRING][id];
}

static void add_parts(struct definition_set *set, enum field_type type, const void *member)
{
	const struct defined_stack *stack = member;
	const struct defined_frame *frame = member;
	const struct defined_module *module = member;

	if (type == FIELD_STACK) {
		definition_set_add(set, FIELD_STACK, stack->parent);
		definition_set_add(set, FIELD_FRAME, stack->frame);
	} else if (type == FIELD_FRAME) {
		definition_set_add(set, FIELD_MODULE, frame->module);
		for (unsigned i = 0; i < frame->level_count; i++) {
			definition_set_add(set, FIELD_STRING, frame->levels[i].function);
			definition_set_add(set, FIELD_STRING, frame->levels[i].source);
		}
	} else {
		definition_set_add(set, FIELD_STRING, module->name);
		definition_set_add(set, FIELD_STRING, module->path);
		definition_set_add(set, FIELD_STRING, module->build_id);
		definition_set_add(set, FIELD_STRING, module->hash);
	}
}

/* Each refers only to earlier types, and a stack to lower ids, so one pass downwards finds all. */
void definition_set_complete(struct definition_set *set)
{
	for (enum field_type type = FIELD_STACK; type > FIELD_STRING; type--)
		for (uint32_t id = definitions_id_limit(set->definitions, type); id-- > 0;)
			if (set->members[type - FIELD_STRING][id])
				add_parts(set, type, place_of(set->definitions, type, id));
}

struct typed_set {
	const struct definition_set *set;
	enum field_type type;
};

static bool is_member(const void *context, uint32_t id)
{
	const struct typed_set *typed = context;

	return definition_set_has(typed->set, typed->type, id);
}

void definition_set_prune(const struct definition_set *set, enum field_type type,
			  struct id_map *cache)
{
	id_map_keep(cache, is_member, &(struct typed_set){ set, type });
}

void definitions_keep(struct definitions *definitions, const struct definition_set *kept)
{
	definition_set_prune(kept, FIELD_STACK, &definitions->stacks);
	for (enum field_type type = FIELD_STRING; type <= FIELD_STACK; type++) {
		uint32_t limit = 0;

		for (uint32_t id = 0; id < definitions_id_limit(definitions, type); id++)
			if (definition_set_has(kept, type, id))
				limit = id + 1;
			else
				undefine(definitions, type, id);
		g_array_set_size(definitions->by_id[type - FIELD_STRING], limit);
		definitions->lowest_free[type - FIELD_STRING] = 0;
	}
}
