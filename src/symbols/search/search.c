#include "symbols/search/search.h"

#include "base/clock.h"
#include "symbols/search/archive.h"
#include "symbols/search/caches.h"
#include "symbols/search/folders.h"

struct run {
	struct symbol_search *search;
	const char *trace_path;
	bool is_archived;
	names_handler *handle;
	void *context;
	struct folders *folders;
	/* These two are looked for at the first Windows module. */
	struct symbol_archive *archive;
	GPtrArray *beside;
};

void symbol_search_say_nothing(const char *format, ...)
{
}

struct symbol_search *symbol_search_new(void)
{
	struct symbol_search *search = g_rc_box_new0(struct symbol_search);

	search->path = symbol_path_new();
	search->say = symbol_search_say_nothing;
	return search;
}

struct symbol_search *symbol_search_ref(struct symbol_search *search)
{
	return g_rc_box_acquire(search);
}

static void clear(void *search)
{
	symbol_path_free(((struct symbol_search *)search)->path);
}

void symbol_search_free(struct symbol_search *search)
{
	g_rc_box_release_full(search, clear);
}

bool symbol_search_has_servers(const struct symbol_search *search)
{
	for (unsigned i = 0; i < search->path->places->len; i++)
		if (((const struct place *)search->path->places->pdata[i])->kind != PLACE_FOLDER)
			return true;
	return false;
}

void symbol_search_say_notes(struct symbol_search *search, const char *subject)
{
	GPtrArray *notes = search->path->notes;

	for (unsigned i = 0; i < notes->len; i++)
		search->say("warning: %s: %s", subject, (const char *)notes->pdata[i]);
	g_ptr_array_set_size(notes, 0);
}

static struct candidate *search_beside_trace(struct run *run, struct wanted_module *module)
{
	if (!run->beside) {
		run->archive = run->is_archived ? symbol_archive_open(run->trace_path) : NULL;
		run->beside = folders_beside(run->folders, run->trace_path);
	}
	struct candidate *found = run->archive ? symbol_archive_search(run->archive, module) : NULL;

	for (unsigned i = 0; i < run->beside->len && !found; i++)
		found = folders_search(run->folders, run->beside->pdata[i], module);
	return found;
}

static struct candidate *search_folders(struct run *run, struct wanted_module *module)
{
	const GPtrArray *places = run->search->path->places;
	struct candidate *found = NULL;

	if (module->identity.is_windows && run->trace_path)
		found = search_beside_trace(run, module);
	for (unsigned i = 0; i < places->len && !found; i++) {
		const struct place *place = places->pdata[i];

		if (place->kind == PLACE_FOLDER)
			found = folders_search(run->folders, place->address, module);
		AUTO(error) *uncached = found ? caches_keep(place->caches, module, found) : NULL;

		if (uncached)
			run->search->say("warning: %s", uncached->message);
	}
	return found;
}

/* If there are servers for it that may not be asked, this notes why. */
static bool is_for_servers(const struct symbol_search *search, struct wanted_module *module)
{
	for (unsigned i = 0; i < search->path->places->len; i++) {
		const struct place *place = search->path->places->pdata[i];

		if (!fetch_could_ask(place, module))
			continue;
		if (search->may_ask_servers && search->time_limit_ns)
			return true;
		wanted_note(module, place->label, "not asked: only caches are in use");
	}
	return false;
}

static void deliver(struct run *run, struct wanted_module *module, struct elf_files *files,
		    struct candidate *found)
{
	AUTO_MODULE_NAMES names = { 0 };

	if (module_names_open(module, files, found, &names))
		run->handle(run->context, module, &names);
	const char *damage = names.file ? symbol_file_warning(names.file) : NULL;

	if (damage) {
		wanted_note(module, module->source, damage);
		run->search->say("warning: %s: %s", module->source, damage);
	}
}

/* The binary is opened anew, since there can be more modules than a process may have files. */
static void deliver_fetched(void *context, struct wanted_module *module, struct candidate *found)
{
	struct run *run = context;
	AUTO_ELF_FILES files = { 0 };

	if (!module->identity.is_windows)
		files = elf_files_find(&module->identity, run->search->path, NULL);
	deliver(run, module, &files, found);
}

static const char *explain_no_entries(const struct module_identity *identity)
{
	if (*identity->build_id)
		return "not searched: the module's id or its file's name is malformed";
	return identity->is_windows ? "not searched: the trace has no PDB identity for it"
				    : "not searched: the module has no build id";
}

/* False if it is left to the servers. */
static bool search_this_machine(struct run *run, struct wanted_module *module)
{
	AUTO_ELF_FILES files = { 0 };
	AUTO(candidate) *found = NULL;

	if (!module->identity.is_windows)
		files = elf_files_find(&module->identity, run->search->path, module);
	if (!elf_files_have_lines(&files)) {
		if (module->entry_count)
			found = search_folders(run, module);
		else
			wanted_note(module, "stores and servers",
				    explain_no_entries(&module->identity));
		if (!found && is_for_servers(run->search, module))
			return false;
	}
	deliver(run, module, &files, found);
	return true;
}

static void search_servers(struct run *run, GPtrArray *modules)
{
	struct symbol_search *search = run->search;
	int64_t start_ns = clock_now_ns();

	fetch_modules(&(struct fetch_request){ search->path, search->time_limit_ns,
					       MAX(search->time_limit_ns - search->spent_ns, 0),
					       search->say, deliver_fetched, run },
		      modules);
	search->spent_ns += clock_now_ns() - start_ns;
}

void symbol_search_run(struct symbol_search *search, const char *trace_path, bool is_archived,
		       const GPtrArray *modules, names_handler *handle, void *context)
{
	AUTO(folders) *folders = folders_new();
	g_autoptr(GPtrArray) left = g_ptr_array_new();
	struct run run = { search, trace_path, is_archived, handle, context, folders };

	for (unsigned i = 0; i < modules->len; i++) {
		if (!modules->pdata[i])
			continue;
		if (search->may_ask_servers)
			symbol_search_say_notes(search, "symbol path");
		if (!search_this_machine(&run, modules->pdata[i]))
			g_ptr_array_add(left, modules->pdata[i]);
	}
	if (left->len)
		search_servers(&run, left);
	g_clear_pointer(&run.archive, symbol_archive_free);
	g_clear_pointer(&run.beside, g_ptr_array_unref);
}
