#include "symbols/kernel_symbols.h"

#include <stdlib.h>

#include "base/sorted.h"

/* How far a symbol is taken to reach when nothing says where its module ends, as with BPF. */
enum {
	LONGEST_FUNCTION = 64 << 10
};

struct kernel_module {
	const char *name;
	uint64_t start;
	uint64_t end; /* 0 if unknown */
};

struct kernel_symbol {
	uint64_t start;
	const char *name;
	const struct kernel_module *module;
};

struct kernel_symbols {
	char *kallsyms; /* names point into the texts */
	char *module_list;
	GArray *symbols;
	GHashTable *modules;
};

static struct kernel_module *module_named(struct kernel_symbols *symbols, const char *name)
{
	struct kernel_module *module = g_hash_table_lookup(symbols->modules, name);

	if (!module) {
		module = g_new(struct kernel_module, 1);
		*module = (struct kernel_module){ .name = name, .start = UINT64_MAX };
		g_hash_table_insert(symbols->modules, (void *)name, module);
	}
	return module;
}

/* "name size users dependents state address" */
static void parse_module(struct kernel_symbols *symbols, char *line)
{
	const char *name = strsep(&line, " ");
	const char *address = line ? strstr(line, " 0x") : NULL;
	uint64_t start = address ? strtoull(address, NULL, 16) : 0;

	if (start)
		*module_named(symbols, name) =
			(struct kernel_module){ name, start, start + strtoull(line, NULL, 10) };
}

/* "address type name", then for a module a tab and "[module]" */
static void parse_symbol(struct kernel_symbols *symbols, char *line)
{
	struct kernel_symbol symbol = { .start = strtoull(line, &line, 16) };

	if (!symbol.start || line[0] != ' ' || !line[1] || !strchr("tTwW", line[1]) ||
	    line[2] != ' ')
		return;
	line += 3;
	symbol.name = strsep(&line, "\t");
	if (g_str_has_prefix(symbol.name, "__pfx_")) /* the padding before a function */
		return;
	if (line && *line == '[')
		line++;
	struct kernel_module *module =
		module_named(symbols, line ? strsep(&line, "]") : KERNEL_MODULE_NAME);

	module->start = MIN(module->start, symbol.start);
	symbol.module = module;
	g_array_append_val(symbols->symbols, symbol);
}

/* Of aliases, the one with the fewest underscores goes last, where a search ends. */
static int compare_symbols(const void *a_pointer, const void *b_pointer)
{
	const struct kernel_symbol *a = a_pointer;
	const struct kernel_symbol *b = b_pointer;

	return COMPARE(a->start, b->start) ?: COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
}

struct kernel_symbols *kernel_symbols_parse(char *kallsyms, char *modules)
{
	struct kernel_symbols *symbols = g_new(struct kernel_symbols, 1);

	symbols->kallsyms = kallsyms;
	symbols->module_list = modules;
	symbols->symbols = g_array_new(false, false, sizeof(struct kernel_symbol));
	symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	while (modules)
		parse_module(symbols, strsep(&modules, "\n"));
	while (kallsyms)
		parse_symbol(symbols, strsep(&kallsyms, "\n"));
	g_array_sort(symbols->symbols, compare_symbols);
	return symbols;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	g_array_unref(symbols->symbols);
	g_hash_table_unref(symbols->modules);
	g_free(symbols->kallsyms);
	g_free(symbols->module_list);
	g_free(symbols);
}

bool kernel_symbols_are_hidden(const struct kernel_symbols *symbols)
{
	return !symbols->symbols->len;
}

bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
			 struct kernel_place *place)
{
	const struct kernel_symbol *symbol = sorted_floor(symbols->symbols, address);

	if (!symbol || address - symbol->start >= LONGEST_FUNCTION ||
	    (symbol->module->end && address >= symbol->module->end))
		return false;
	*place = (struct kernel_place){
		.module = symbol->module->name,
		.function = symbol->name,
		.address = address - symbol->module->start,
	};
	return true;
}

bool kernel_symbols_find_module(const struct kernel_symbols *symbols, uint64_t address,
				struct kernel_place *place)
{
	const struct kernel_module *module, *nearest = NULL;
	GHashTableIter each;

	/* From Linux 6.4 a size includes data that lies elsewhere, so ranges can overlap. */
	g_hash_table_iter_init(&each, symbols->modules);
	while (g_hash_table_iter_next(&each, NULL, (void **)&module))
		if (module->start <= address && address < module->end &&
		    (!nearest || module->start > nearest->start))
			nearest = module;
	if (nearest)
		*place = (struct kernel_place){ .module = nearest->name,
						.address = address - nearest->start };
	return nearest;
}

uint64_t kernel_symbols_address_of(const struct kernel_symbols *symbols, const char *function)
{
	for (unsigned i = 0; i < symbols->symbols->len; i++) {
		const struct kernel_symbol *symbol =
			&g_array_index(symbols->symbols, struct kernel_symbol, i);

		if (g_str_equal(symbol->name, function))
			return symbol->start;
	}
	return 0;
}
