#include "trace/restate.h"

static void write_defined_module(struct trace_writer *writer, uint32_t id,
				 const struct defined_module *module)
{
	trace_write(writer, EVENT_MODULE,
		    id, [MODULE_KIND] = module->kind, [MODULE_NAME] = module->name,
		    [MODULE_PATH] = module->path, [MODULE_BUILD_ID] = module->build_id);
	if (module->hash)
		trace_write(
			writer,
			EVENT_MODULE_CONTENT, [CONTENT_MODULE] = id, [CONTENT_HASH] = module->hash);
	if (module->image)
		trace_write_module_image(writer, id, module->image);
}

static void write_defined_frame(struct trace_writer *writer, uint32_t id,
				const struct defined_frame *frame)
{
	trace_write(writer, EVENT_FRAME,
		    id, [FRAME_MODULE] = frame->module, [FRAME_ADDRESS] = (int64_t)frame->address,
		    [FRAME_IS_RETURN] = frame->is_return, [FRAME_IS_GUESSED] = frame->is_guessed);
	for (unsigned depth = 0; depth < frame->level_count; depth++)
		trace_write_level(writer, id, depth, frame->levels[depth]);
}

void trace_write_level(struct trace_writer *writer, uint32_t frame, unsigned depth,
		       struct defined_level level)
{
	trace_write(writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame, [SYMBOL_DEPTH] = depth,
		    [SYMBOL_FUNCTION] = level.function, [SYMBOL_IS_MADE_UP] = level.is_made_up,
		    [SYMBOL_SOURCE] = level.source, [SYMBOL_LINE] = level.line);
}

void trace_write_definitions(struct trace_writer *writer, const struct definitions *definitions,
			     const struct definition_set *set)
{
	for (enum field_type type = FIELD_STRING; type <= FIELD_STACK; type++) {
		for (uint32_t id = 0; id < definitions_id_limit(definitions, type); id++) {
			const void *member = definitions_find(definitions, type, id);
			const struct defined_stack *stack = member;

			if (!member || !definition_set_has(set, type, id))
				continue;
			if (type == FIELD_STRING)
				trace_write_string_as(writer, id,
						      definitions_text(definitions, id));
			else if (type == FIELD_MODULE)
				write_defined_module(writer, id, member);
			else if (type == FIELD_FRAME)
				write_defined_frame(writer, id, member);
			else
				trace_write(writer, EVENT_STACK, id, [STACK_PARENT] = stack->parent,
					    [STACK_FRAME] = stack->frame);
		}
	}
}
