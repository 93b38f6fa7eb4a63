#include "symbols/dwarf_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/sorted.h"

enum {
	MOST_NESTING = 128
};

/* One address range of a unit or of a function. */
struct die_range {
	uint64_t start;
	uint64_t end;
	Dwarf_Die die;
};

struct dwarf_lines {
	Dwarf *dwarf;
	GArray *units; /* of struct die_range. Not .debug_aranges, which clang leaves out. */
	GHashTable *functions; /* for each unit looked into, an array of struct die_range */
	GStringChunk *paths;
};

static void add_ranges(GArray *ranges, Dwarf_Die *die)
{
	struct die_range range = { .die = *die };
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
		if (range.start && range.end > range.start) /* discarded code is left at 0 */
			g_array_append_val(ranges, range);
}

static struct die_range *range_holding(GArray *ranges, uint64_t address)
{
	struct die_range *range = sorted_floor(ranges, address);

	return range && address < range->end ? range : NULL;
}

struct dwarf_lines *dwarf_lines_open(const struct elf_file *file)
{
	Dwarf *dwarf = dwarf_begin_elf(elf_file_handle(file), DWARF_C_READ, NULL);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	if (!dwarf)
		return NULL;
	struct dwarf_lines *lines = g_new(struct dwarf_lines, 1);

	lines->dwarf = dwarf;
	lines->units = g_array_new(false, false, sizeof(struct die_range));
	lines->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	lines->paths = g_string_chunk_new(4096);
	while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
		if (die.addr)
			add_ranges(lines->units, &die);
	g_array_sort(lines->units, compare_by_start);
	return lines;
}

void dwarf_lines_free(struct dwarf_lines *lines)
{
	g_array_unref(lines->units);
	g_hash_table_unref(lines->functions);
	g_string_chunk_free(lines->paths);
	dwarf_end(lines->dwarf);
	g_free(lines);
}

static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
	       tag == DW_TAG_lexical_block;
}

static void collect_functions(GArray *functions, Dwarf_Die *parent, unsigned nesting)
{
	Dwarf_Die die;

	if (nesting == MOST_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			add_ranges(functions, &die);
		if (may_hold_functions(tag))
			collect_functions(functions, &die, nesting + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static GArray *functions_of(struct dwarf_lines *lines, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(lines->functions, unit->addr);
	Dwarf_Die split = { 0 };

	if (functions)
		return functions;
	functions = g_array_new(false, false, sizeof(struct die_range));
	dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	collect_functions(functions, split.addr ? &split : unit, 0);
	g_array_sort(functions, compare_by_start);
	g_hash_table_insert(lines->functions, unit->addr, functions);
	return functions;
}

static const char *function_name(Dwarf_Die *die)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	Dwarf_Attribute attribute;
	const char *name = NULL;

	for (size_t i = 0; !name && i < G_N_ELEMENTS(names); i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
	return name;
}

static const char *full_path(struct dwarf_lines *lines, Dwarf_Die *unit, const char *path)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (!path || *path == '/' || !folder || *folder != '/')
		return path;
	g_autofree char *full = g_canonicalize_filename(path, folder);

	return g_string_chunk_insert_const(lines->paths, full);
}

static void locate_call(struct dwarf_lines *lines, Dwarf_Die *unit, Dwarf_Die *inlined,
			struct symbol_level *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &number) == 0 &&
	    dwarf_getsrcfiles(unit, &files, NULL) == 0)
		caller->source = full_path(lines, unit, dwarf_filesrc(files, number, NULL, NULL));
	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) == 0)
		caller->line = (uint32_t)number;
}

/* Finds the call inlined directly into `scope`, or into a block of it, that holds `address`. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, unsigned nesting, Dwarf_Die *inlined)
{
	Dwarf_Die die;

	if (nesting == MOST_NESTING || dwarf_child(scope, &die) != 0)
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
			*inlined = die;
			return true;
		}
		if (tag == DW_TAG_lexical_block &&
		    find_inlined(&die, address, nesting + 1, inlined))
			return true;
	} while (dwarf_siblingof(&die, &die) == 0);
	return false;
}

void dwarf_lines_find(struct dwarf_lines *lines, uint64_t address, struct symbol *symbol)
{
	struct die_range *unit = range_holding(lines->units, address);

	if (!unit)
		return;
	struct die_range *function = range_holding(functions_of(lines, &unit->die), address);
	struct symbol_level *level = symbol->levels;

	if (function) {
		Dwarf_Die scope = function->die;

		level->function = function_name(&scope);
		while (symbol->level_count < SYMBOL_MAX_LEVELS &&
		       find_inlined(&scope, address, 0, &scope)) {
			locate_call(lines, &unit->die, &scope, level);
			level = &symbol->levels[symbol->level_count++];
			*level = (struct symbol_level){ .function = function_name(&scope) };
		}
	}
	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	int number;

	if (line && dwarf_lineno(line, &number) == 0) {
		level->source = full_path(lines, &unit->die, dwarf_linesrc(line, NULL, NULL));
		level->line = (uint32_t)number;
	}
}
