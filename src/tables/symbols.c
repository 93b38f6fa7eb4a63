#include "tables/symbols.h"

#include "base/sorted.h"
#include "symbols/search/search.h"
#include "tables/code.h"
#include "trace/module_uses.h"

struct tally {
	uint32_t module;
	struct module_use use;
	int64_t addresses;
	int64_t named;
};

static const struct column columns[] = {
	{ "module", COLUMN_TEXT, 0 },
	{ "samples", COLUMN_NUMBER, 1 },
	{ "stacks", COLUMN_NUMBER, 2 },
	{ "addresses", COLUMN_NUMBER, 3 },
	{ "named", COLUMN_NUMBER, 4 },
	{ "status", COLUMN_KEYWORD, 5 },
	{ "from", COLUMN_TEXT, 6 },
	{ "file", COLUMN_TEXT, 7 },
	{ "build_id", COLUMN_TEXT, 8 },
	{ "remedy", COLUMN_TEXT, 9 },
	{ "module_id", COLUMN_NUMBER, 10, NULL, COLUMN_INTERNAL },
	{ 0 },
};

static bool has_any_identity(const struct code *code)
{
	FOR_EACH_IN(const struct code_module, module, code->modules)
		if (module->build_id && module_kind_is_windows(module->kind))
			return true;
	return false;
}

static const char *windows_remedy(const struct model *model, const struct code_module *module)
{
	if (!module->build_id && has_any_identity(model->code))
		return "The trace names no PDB for it: it was built without one, or was gone when the trace was merged.";
	if (!module->build_id)
		return "The trace was not merged, so it has no PDB identities; run `xperf -merge` on the machine that recorded it.";
	if (symbol_search_has_servers(model->symbols))
		return "Add the folder or server that has the PDB to --symbols or _NT_SYMBOL_PATH.";
	return "Add the PDB's folder to --symbols or _NT_SYMBOL_PATH; for Windows' own, add srv*https://msdl.microsoft.com/download/symbols there.";
}

const char *symbols_remedy(const struct model *model, int64_t module)
{
	if (!module && model_is_of_windows(model))
		return "That code is in no known image; record with LOADER, and .NET code with the runtime's rundown.";
	switch (code_module(model->code, module)->kind) {
	case MODULE_JIT:
		return "Have the JIT write a perf map, as node --perf-basic-prof does.";
	case MODULE_UNREAD:
		return "It was gone before the recorder could open it; keep it in place for a moment.";
	case MODULE_KERNEL:
		return "That kernel code was loaded too briefly to be named.";
	case MODULE_HIDDEN_KERNEL:
		return "The kernel hid its addresses; record as root with the sysctl kernel.kptr_restrict at 0 or 1.";
	case MODULE_WINDOWS:
	case MODULE_WINDOWS_KERNEL:
		return windows_remedy(model, code_module(model->code, module));
	default:
		return "Record with their -dbgsym packages installed, or use --symbols FOLDER.";
	}
}

static const char *status_of(const struct tally *tally)
{
	if (!tally->addresses)
		return SYMBOLS_UNUSED;
	if (tally->named == tally->addresses)
		return SYMBOLS_NAMED;
	return tally->named ? SYMBOLS_PARTLY_NAMED : SYMBOLS_UNNAMED;
}

static void add_row(struct table *table, const struct tally *tally)
{
	const struct model *model = table->model;
	const struct code_module *module = code_module(model->code, tally->module);
	const struct wanted_module *search = model->code->searches->pdata[tally->module];
	const char *found = search ? search->source : NULL;
	bool lacks_names = tally->named < tally->addresses && !found;

	table_append(table, module->name, tally->use.samples, tally->use.stacks, tally->addresses,
		     tally->named, model_intern(model, status_of(tally)),
		     model_intern(model, found
						 ?: tally->named ? "the trace"
								 : ""),
		     module->path, module->build_id,
		     model_intern(model, lacks_names ? symbols_remedy(model, tally->module) : ""),
		     tally->module);
}

static int compare_by_heat(const void *a, const void *b)
{
	const struct module_use *first = &((const struct tally *)a)->use;
	const struct module_use *second = &((const struct tally *)b)->use;

	if (first->samples != second->samples)
		return first->samples < second->samples ? 1 : -1;
	return (first->stacks < second->stacks) - (first->stacks > second->stacks);
}

struct table *symbols_table_new(struct model *model, struct time_range range)
{
	const struct code *code = model_code(model);
	uint32_t count = code->modules->len;
	g_autofree struct module_use *uses = module_uses_measure(model->trace, count, range);
	g_autoptr(GArray) tallies =
		g_array_set_size(g_array_new(false, true, sizeof(struct tally)), count);
	struct tally *all = (struct tally *)tallies->data;
	struct table *table = table_new(model, columns);

	for (uint32_t id = 0; id < count; id++)
		all[id] = (struct tally){ id, uses[id] };
	for (uint32_t id = 1; id < code->frames->len; id++) {
		all[code_frame(code, id)->module].addresses++;
		all[code_frame(code, id)->module].named += code_frame(code, id)->has_name;
	}
	g_array_sort(tallies, compare_by_heat);
	/* An id that has neither is a hole among the definitions. */
	for (uint32_t i = 0; i < count; i++)
		if (all[i].module && (all[i].addresses || code_module(code, all[i].module)->path))
			add_row(table, &all[i]);
	return table;
}
