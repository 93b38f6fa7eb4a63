#include "rewrite/copier.h"

#include "base/cpu_list.h"
#include "base/stretches.h"
#include "rewrite/late_names.h"
#include "trace/restate.h"

struct copier {
	struct trace *trace;
	struct trace_writer *writer;
	struct scrubber *scrubber;
	struct definitions *definitions;
	/* The new ids, by the old; 0 until one is needed. */
	struct id_map strings; /* and by role */
	uint32_t *modules;
	uint32_t *frames;
	uint32_t *stacks;
	struct cursor payload;	       /* of the event that was last translated */
	GArray *path;		       /* of the stacks that are being copied */
	struct late_names *late_names; /* NULL unless names are sought */
};

struct copier *copier_new(struct trace *trace, struct trace_writer *writer,
			  struct scrubber *scrubber)
{
	struct copier *copier = g_new(struct copier, 1);
	struct definitions *definitions = definitions_load(trace);

	*copier = (struct copier){
		trace,
		writer,
		scrubber,
		definitions,
		.modules = g_new0(uint32_t, definitions_id_limit(definitions, FIELD_MODULE)),
		.frames = g_new0(uint32_t, definitions_id_limit(definitions, FIELD_FRAME)),
		.stacks = g_new0(uint32_t, definitions_id_limit(definitions, FIELD_STACK)),
		.path = g_array_new(false, false, sizeof(uint32_t)),
	};
	return copier;
}

void copier_free(struct copier *copier)
{
	definitions_free(copier->definitions);
	id_map_clear(&copier->strings);
	g_free(copier->modules);
	g_free(copier->frames);
	g_free(copier->stacks);
	g_array_unref(copier->path);
	g_clear_pointer(&copier->late_names, late_names_free);
	g_free(copier);
}

const char *copier_text(const struct copier *copier, int64_t string)
{
	return definitions_text(copier->definitions, string);
}

bool copier_has_callers(const struct copier *copier, int64_t stack)
{
	const struct defined_stack *leaf =
		definitions_find(copier->definitions, FIELD_STACK, stack);

	return leaf && leaf->parent >= STACK_FIRST_ID;
}

static char *new_text(struct copier *copier, int64_t id, enum event_kind kind, unsigned field)
{
	const char *text = copier_text(copier, id);

	return copier->scrubber ? scrub_text(copier->scrubber, text_role_of(kind, field), text)
				: g_strdup(text);
}

static uint32_t copy_string(struct copier *copier, int64_t id, enum event_kind kind, unsigned field)
{
	uint32_t role = copier->scrubber ? text_role_of(kind, field) : 0;
	uint32_t copy = id_map_get(&copier->strings, id, role);

	if (copy || !id)
		return copy;
	g_autofree char *text = new_text(copier, id, kind, field);

	copy = trace_write_string(copier->writer, text);
	if (copy)
		id_map_put(&copier->strings, id, role, copy);
	return copy;
}

static uint32_t copy_module(struct copier *copier, int64_t id)
{
	const struct defined_module *module =
		definitions_find(copier->definitions, FIELD_MODULE, id);

	if (!module || copier->modules[id])
		return module ? copier->modules[id] : 0;
	g_autofree char *path = new_text(copier, module->path, EVENT_MODULE, MODULE_PATH);
	uint32_t copy =
		trace_write_module(copier->writer, module->kind, copier_text(copier, module->name),
				   path, copier_text(copier, module->build_id));

	if (module->hash)
		trace_write(copier->writer, EVENT_MODULE_CONTENT, [CONTENT_MODULE] = copy,
			    [CONTENT_HASH] = copy_string(copier, module->hash, EVENT_MODULE_CONTENT,
							 CONTENT_HASH));
	if (module->image)
		trace_write_module_image(copier->writer, copy, module->image);
	return copier->modules[id] = copy;
}

static uint32_t write_found_text(struct copier *copier, const char *text, unsigned field)
{
	g_autofree char *scrubbed =
		text && copier->scrubber
			? scrub_text(copier->scrubber, text_role_of(EVENT_SYMBOL, field), text)
			: NULL;

	return trace_write_string(copier->writer, scrubbed ?: text);
}

static void write_found_levels(struct copier *copier, uint32_t copy, const struct symbol *symbol)
{
	for (unsigned depth = 0; depth < symbol->level_count; depth++) {
		const struct symbol_level *level = &symbol->levels[depth];

		trace_write_level(
			copier->writer, copy, depth,
			(struct defined_level){
				write_found_text(copier, level->function, SYMBOL_FUNCTION),
				symbol->is_made_up && !depth,
				write_found_text(copier, level->source, SYMBOL_SOURCE),
				level->line });
	}
}

static void copy_levels(struct copier *copier, uint32_t copy, const struct defined_frame *frame)
{
	for (unsigned depth = 0; depth < frame->level_count; depth++) {
		struct defined_level level = frame->levels[depth];

		level.function = copy_string(copier, level.function, EVENT_SYMBOL, SYMBOL_FUNCTION);
		level.source = copy_string(copier, level.source, EVENT_SYMBOL, SYMBOL_SOURCE);
		trace_write_level(copier->writer, copy, depth, level);
	}
}

static void write_late_name(void *context, uint32_t frame, const struct symbol *symbol)
{
	struct copier *copier = context;

	if (symbol)
		write_found_levels(copier, copier->frames[frame], symbol);
	else
		copy_levels(copier, copier->frames[frame],
			    definitions_find(copier->definitions, FIELD_FRAME, frame));
}

void copier_seek_names(struct copier *copier, struct symbol_search *search)
{
	search->may_ask_servers = true;
	copier->late_names = late_names_new(search, copier->trace, copier->definitions);
}

void copier_finish(struct copier *copier)
{
	if (copier->late_names)
		late_names_find(copier->late_names, write_late_name, copier);
}

static uint32_t copy_frame(struct copier *copier, int64_t id)
{
	const struct defined_frame *frame = definitions_find(copier->definitions, FIELD_FRAME, id);

	if (!frame || copier->frames[id])
		return frame ? copier->frames[id] : 0;
	uint32_t copy = trace_write_frame(copier->writer, copy_module(copier, frame->module),
					  frame->address,
					  (frame->is_return ? FRAME_TRAIT_RETURN : 0) |
						  (frame->is_guessed ? FRAME_TRAIT_GUESSED : 0));

	if (!copier->late_names || !late_names_defer(copier->late_names, (uint32_t)id))
		copy_levels(copier, copy, frame);
	return copier->frames[id] = copy;
}

static uint32_t copy_stack(struct copier *copier, uint32_t id)
{
	const struct defined_stack *stack;

	for (; (stack = definitions_find(copier->definitions, FIELD_STACK, id)) &&
	       !copier->stacks[id];
	     id = stack->parent)
		g_array_append_val(copier->path, id);
	uint32_t copy = stack ? copier->stacks[id] : MIN(id, STACK_CUT_LOST);

	for (unsigned i = copier->path->len; i-- > 0;) {
		id = g_array_index(copier->path, uint32_t, i);
		stack = definitions_find(copier->definitions, FIELD_STACK, id);
		copy = copier->stacks[id] =
			trace_write_stack(copier->writer, copy, copy_frame(copier, stack->frame));
	}
	g_array_set_size(copier->path, 0);
	return copy;
}

void copier_translate(struct copier *copier, struct event *event)
{
	const struct field *fields = event_schemas[event->kind].fields;
	int64_t *values = event->values;

	if (event->kind == EVENT_PROVIDER_EVENT) {
		copier->payload = bytes_of_value(values[LOGGED_PAYLOAD]);
		if (copier->scrubber)
			copier->payload =
				scrub_payload(copier->scrubber, (uint32_t)values[LOGGED_TYPE],
					      copier_text(copier, values[LOGGED_TYPE]),
					      copier->payload, values[LOGGED_HAS_ACTIVITY]);
		values[LOGGED_PAYLOAD] = (int64_t)cursor_left(&copier->payload);
	}
	for (unsigned i = 0; fields[i].name; i++)
		if (fields[i].type == FIELD_STRING)
			values[i] = copy_string(copier, values[i], event->kind, i);
		else if (fields[i].type == FIELD_MODULE)
			values[i] = copy_module(copier, values[i]);
		else if (fields[i].type == FIELD_FRAME)
			values[i] = copy_frame(copier, values[i]);
		else if (fields[i].type == FIELD_STACK)
			values[i] = copy_stack(copier, (uint32_t)values[i]);
	if (copier->scrubber && event->kind == EVENT_PROCESS_START)
		values[PROCESS_UID] = scrub_uid(copier->scrubber, (uint32_t)values[PROCESS_UID]);
}

void copier_put(struct copier *copier, struct event event)
{
	if (event.kind == EVENT_PROVIDER_EVENT)
		trace_write_with_bytes(copier->writer, event.kind, event.values,
				       copier->payload.at);
	else
		trace_write_values(copier->writer, event.kind, event.values);
}

void copier_write(struct copier *copier, struct event event)
{
	copier_translate(copier, &event);
	copier_put(copier, event);
}

struct event copier_description(const struct copier *copier, enum event_kind kind)
{
	AUTO(events) *events = trace_read(copier->trace, kind, ALL_TIME);

	return events->count ? trace_event_at(copier->trace, kind, events, 0)
			     : (struct event){ kind };
}

void copier_list_damage(const struct copier *copier, event_handler *handle, void *context)
{
	const struct trace_summary *summary = trace_summary(copier->trace);
	int64_t cpus =
		MIN(copier_description(copier, EVENT_MACHINE).values[MACHINE_CPUS], MOST_CPUS);
	g_autoptr(GArray) missing = stretches_new();

	if (summary->rows[EVENT_SWITCH])
		trace_list_missing_times(copier->trace, EVENT_SWITCH, missing);
	for (unsigned i = 0; i < missing->len; i++) {
		struct time_range range = g_array_index(missing, struct time_range, i);
		int64_t from_ns = MAX(range.from_ns, 0);
		int64_t length_ns = MIN(range.to_ns, summary->duration_ns) - from_ns;

		for (int64_t cpu = 0; length_ns > 0 && cpu < MAX(cpus, 1); cpu++)
			handle(context,
			       &(struct event){ EVENT_GAP,
						{ summary->start_since_boot_ns + from_ns,
						  [GAP_CPU] = cpu, [GAP_DURATION] = length_ns } });
	}
}
