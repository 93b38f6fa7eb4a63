#include "rewrite/late_names.h"

#include "trace/module_uses.h"

struct late_names {
	struct symbol_search *search;
	struct trace *trace;
	const struct definitions *definitions;
	GPtrArray *frames; /* by module: an array of ids, or NULL once they are written */
	late_name_writer *write;
	void *context;
};

static void free_frames(void *frames)
{
	if (frames)
		g_array_unref(frames);
}

struct late_names *late_names_new(struct symbol_search *search, struct trace *trace,
				  const struct definitions *definitions)
{
	struct late_names *names = g_new(struct late_names, 1);

	*names = (struct late_names){ search, trace, definitions,
				      g_ptr_array_new_with_free_func(free_frames) };
	g_ptr_array_set_size(names->frames, (int)definitions_id_limit(definitions, FIELD_MODULE));
	return names;
}

void late_names_free(struct late_names *names)
{
	g_ptr_array_unref(names->frames);
	g_free(names);
}

static bool could_improve(const struct late_names *names, const struct defined_frame *frame)
{
	const struct defined_module *module =
		definitions_find(names->definitions, FIELD_MODULE, frame->module);

	if (!module || module_kind_is_windows(module->kind))
		return module && !frame->level_count;
	if (module->kind != MODULE_ELF ||
	    *definitions_text(names->definitions, module->path) != '/')
		return false;
	return !frame->level_count ||
	       (symbol_search_has_places(names->search) && !frame->levels[0].source);
}

bool late_names_defer(struct late_names *names, uint32_t frame)
{
	const struct defined_frame *defined =
		definitions_find(names->definitions, FIELD_FRAME, frame);

	if (!could_improve(names, defined))
		return false;
	GArray **frames = (GArray **)&names->frames->pdata[defined->module];

	if (!*frames)
		*frames = g_array_new(false, false, sizeof(frame));
	g_array_append_val(*frames, frame);
	return true;
}

/* `found` may be NULL. */
static void write_module(struct late_names *names, uint32_t module, struct module_names *found)
{
	g_autoptr(GArray) frames = take(names->frames->pdata[module]);

	for (unsigned i = 0; frames && i < frames->len; i++) {
		uint32_t id = g_array_index(frames, uint32_t, i);
		const struct defined_frame *frame =
			definitions_find(names->definitions, FIELD_FRAME, id);
		struct symbol symbol;
		bool is_better =
			found && module_names_find(found, frame->address - frame->is_return,
						   frame->level_count, &symbol);

		names->write(names->context, id, is_better ? &symbol : NULL);
	}
}

static void use_names(void *names, const struct wanted_module *module, struct module_names *found)
{
	write_module(names, module->id, found);
}

static struct wanted_module *want(const struct definitions *definitions, uint32_t id,
				  struct module_use use)
{
	const struct defined_module *module = definitions_find(definitions, FIELD_MODULE, id);

	return wanted_module_new(
		id, &(struct module_identity){
			    .is_windows = module_kind_is_windows(module->kind),
			    .name = definitions_text(definitions, module->name),
			    .path = definitions_text(definitions, module->path),
			    .build_id = definitions_text(definitions, module->build_id),
			    .sha256 = definitions_text(definitions, module->hash),
			    .samples = use.samples,
			    .stacks = use.stacks,
			    .fixed_start = use.fixed_start,
		    });
}

void late_names_find(struct late_names *names, late_name_writer *write, void *context)
{
	const struct trace_summary *summary = trace_summary(names->trace);
	g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(wanted_module_free);
	g_autofree struct module_use *uses =
		symbol_search_has_places(names->search)
			? module_uses_measure(names->trace, names->frames->len, ALL_TIME)
			: NULL;

	names->write = write;
	names->context = context;
	for (uint32_t id = 1; id < names->frames->len; id++)
		if (names->frames->pdata[id])
			g_ptr_array_add(wanted, want(names->definitions, id,
						     uses ? uses[id] : (struct module_use){ 0 }));
	symbol_search_run(names->search, summary->path, summary->is_archived, wanted, use_names,
			  names);
	for (uint32_t id = 1; id < names->frames->len; id++)
		write_module(names, id, NULL);
}
