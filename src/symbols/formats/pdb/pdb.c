/*
 * Microsoft's program database. Opening reads only the lists of sections, modules and
 * contributions. A look-up goes from an address to a place, to the module that contributed it, and
 * to a procedure there, or failing that to a public symbol.
 */
#include "symbols/formats/pdb/contributions.h"
#include "symbols/formats/pdb/info.h"
#include "symbols/formats/pdb/inline_sites.h"
#include "symbols/formats/pdb/inlinees.h"
#include "symbols/formats/pdb/publics.h"
#include "symbols/formats/pdb/sections.h"

struct pdb {
	struct symbol_file *file;
	struct msf *msf;
	struct pdb_info info;
	struct dbi dbi;
	struct pdb_sections *sections;
	struct pdb_contributions *contributions;
	struct pdb_inlinees *inlinees;
	struct pdb_publics *publics; /* NULL until one is needed */
};

/* The module has the DBI stream's age. The other is for the oldest files, where that is 0. */
static char *format_id(const struct pdb *pdb)
{
	g_autoptr(GString) guid = g_string_new(guid_format(pdb->info.guid).text);

	g_string_replace(guid, "-", "", 0);
	return g_strdup_printf("%s%X", g_string_ascii_up(guid)->str, pdb->dbi.age ?: pdb->info.age);
}

static struct error *pdb_open(struct symbol_file *file)
{
	struct pdb *pdb = file->reader = g_new0(struct pdb, 1);

	pdb->file = file;
	TRY(msf_open(cursor_over_bytes(file->bytes), &pdb->msf));
	TRY(pdb_info_read(pdb->msf, &pdb->info));
	TRY(dbi_open(pdb->msf, &pdb->dbi));
	TRY(pdb_sections_read(&pdb->dbi, &pdb->sections));
	TRY(pdb_contributions_read(file, &pdb->dbi, &pdb->contributions));
	pdb->inlinees = pdb_inlinees_new(pdb->msf, file->texts);
	file->id = format_id(pdb);
	return NULL;
}

static void pdb_free(void *reader)
{
	struct pdb *pdb = reader;

	g_clear_pointer(&pdb->publics, pdb_publics_free);
	g_clear_pointer(&pdb->inlinees, pdb_inlinees_free);
	g_clear_pointer(&pdb->contributions, pdb_contributions_free);
	g_clear_pointer(&pdb->sections, pdb_sections_free);
	g_clear_pointer(&pdb->msf, msf_free);
	g_free(pdb);
}

static const char *find_public(struct pdb *pdb, uint64_t earliest, uint64_t place)
{
	if (!pdb->publics)
		pdb->publics = pdb_publics_read(pdb->file, &pdb->dbi);
	return pdb_publics_find(pdb->publics, earliest, place);
}

/* A public has no size, but it reaches past no contribution's start and no procedure's end. */
static const char *name_by_public(struct pdb *pdb, struct pdb_stretch stretch, uint64_t place)
{
	if (!stretch.module)
		return find_public(pdb, stretch.start, place);
	if (stretch.module->has_lost_procedures)
		return find_public(pdb, place, place);
	const struct extent *before = sorted_floor(stretch.module->procedures, place);

	return find_public(pdb, MAX(stretch.start, before ? before->start + before->size : 0),
			   place);
}

static const char *name_function(struct pdb *pdb, uint64_t place, bool may_be_part)
{
	struct pdb_stretch stretch = pdb_contributions_find(pdb->contributions, place);
	struct pdb_procedure *procedure =
		stretch.module ? pdb_module_procedure_at(stretch.module, place) : NULL;

	if (!procedure)
		return name_by_public(pdb, stretch, place);
	if (procedure->kind == PROCEDURE_PART)
		return may_be_part ? name_function(pdb, procedure->owner, false) : NULL;
	uint64_t start = procedure->extent.start;
	/* Only some linkers decorate a thunk's own name, whereas its public's form is certain. */
	const char *public =
		procedure->kind == PROCEDURE_THUNK ? find_public(pdb, start, start) : NULL;

	return public ?: pdb_module_procedure_name(stretch.module, procedure);
}

static void set_position(struct pdb *pdb, const struct pdb_module *module,
			 struct pdb_position position, struct symbol_level *level)
{
	uint32_t name;

	level->line = position.line;
	if (pdb_lines_file_name(module->lines, position.file, &name))
		level->source = pdb_info_keep_string(&pdb->info, name, pdb->file->texts);
}

static void add_inlined_calls(struct pdb *pdb, struct pdb_module *module, uint64_t place,
			      struct symbol *symbol)
{
	struct pdb_procedure *procedure = pdb_module_procedure_at(module, place);
	const struct inline_range *range = NULL;

	if (!procedure || procedure->kind != PROCEDURE_WHOLE)
		return;
	GArray *ranges = pdb_module_inline_ranges(module, procedure);

	while (symbol->level_count < SYMBOL_MAX_LEVELS &&
	       (range = inline_sites_find(ranges, range, place - procedure->extent.start))) {
		struct symbol_level *level = &symbol->levels[symbol->level_count++];

		*level = (struct symbol_level){ pdb_inlinees_name(pdb->inlinees, range->inlinee) };
		set_position(pdb, module, range->position, level);
	}
}

static void pdb_find(void *reader, uint64_t address, struct symbol *symbol)
{
	struct pdb *pdb = reader;
	uint64_t place;

	if (!pdb_sections_place(pdb->sections, address, &place))
		return;
	struct pdb_module *module = pdb_contributions_find(pdb->contributions, place).module;

	symbol->levels[0].function = name_function(pdb, place, true);
	if (!module || !symbol->levels[0].function)
		return;
	set_position(pdb, module, pdb_lines_at(module->lines, place), &symbol->levels[0]);
	add_inlined_calls(pdb, module, place, symbol);
}

const struct symbol_format pdb_format = {
	.sniff = msf_sniff,
	.open = pdb_open,
	.find = pdb_find,
	.free = pdb_free,
};
