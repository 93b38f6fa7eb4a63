#include "tables/missing_symbols.h"

#include "symbols/search.h"

static bool could_improve(const struct code *code, const struct model *model,
			  const struct code_frame *frame)
{
	if (!frame->module || code_module(code, frame->module)->kind != MODULE_ELF)
		return false;
	return !frame->level_count ||
	       (model->symbol_folders && !code_level(code, frame->first_level)->source);
}

static struct symbolizer *open_saved_image(struct model *model, uint32_t module)
{
	AUTO(events) *contents = trace_read(model->trace, EVENT_MODULE_CONTENT, ALL_TIME);

	for (size_t row = 0; row < contents->count; row++) {
		struct cursor image = events_bytes(contents, row, CONTENT_IMAGE);

		if (events_get(contents, row, CONTENT_MODULE) == module && cursor_left(&image))
			return symbolizer_new(elf_file_open_image(image), NULL, SYMBOLS_NAMES_ONLY);
	}
	return NULL;
}

static struct symbolizer *open_module(const struct code *code, struct model *model, uint32_t id)
{
	const struct code_module *module = code_module(code, id);
	struct module_identity identity = {
		.path = model_text(model, module->path),
		.build_id = model_text(model, module->build_id),
		.sha256 = model_text(model, module->sha256),
	};

	if (*identity.path != '/')
		return open_saved_image(model, id);
	return search_module(&identity, model->symbol_folders);
}

static void name_frames(struct code *code, struct model *model, uint32_t module, GArray *frames)
{
	AUTO(symbolizer) *symbolizer = open_module(code, model, module);

	for (unsigned i = 0; symbolizer && i < frames->len; i++) {
		struct code_frame *frame = code_frame(code, g_array_index(frames, uint32_t, i));
		struct symbol symbol;

		symbolizer_find(symbolizer, frame->address - frame->is_return, &symbol);
		if (symbol.levels[0].function && !(symbol.is_made_up && frame->level_count))
			code_name_frame(code, frame, &symbol);
	}
}

static void free_frames(void *frames)
{
	if (frames)
		g_array_unref(frames);
}

void missing_symbols_find(struct code *code, struct model *model)
{
	g_autoptr(GPtrArray) by_module = g_ptr_array_new_with_free_func(free_frames);

	g_ptr_array_set_size(by_module, (int)code->modules->len);
	for (uint32_t id = 1; id < code->frames->len; id++) {
		const struct code_frame *frame = code_frame(code, id);
		GArray **frames = (GArray **)&by_module->pdata[frame->module];

		if (!could_improve(code, model, frame))
			continue;
		if (!*frames)
			*frames = g_array_new(false, false, sizeof(id));
		g_array_append_val(*frames, id);
	}
	for (uint32_t module = 1; module < by_module->len; module++)
		if (by_module->pdata[module])
			name_frames(code, model, module, by_module->pdata[module]);
}
