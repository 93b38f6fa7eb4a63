/*
 * look-up FILE: prints the symbol file's id. Then, for each hexadecimal address that it reads, it
 * prints a line of function, source and line number for each level, with tabs between them.
 * look-up --names: prints the plain form of each linker's name that it reads.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/symbol_file.h"

static char *next_line(void)
{
	g_autofree char *line = NULL;
	size_t capacity = 0;

	return getline(&line, &capacity, stdin) < 0 ? NULL : g_strchomp(take(line));
}

static void print_names(void)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);

	for (char *line; (line = next_line()); g_free(line))
		puts(plain_name_keep(texts, line, NAMES_OF_WINDOWS));
}

static struct error *print_symbols(const char *path)
{
	g_autoptr(GBytes) bytes = NULL;
	AUTO(symbol_file) *file = NULL;
	struct symbol symbol;

	TRY(file_map_path(path, &bytes));
	TRY(symbol_file_open(bytes, &file));
	puts(symbol_file_id(file));
	for (char *line; (line = next_line()); g_free(line)) {
		symbol_file_find(file, strtoull(line, NULL, 16), &symbol);
		for (unsigned i = 0; i < symbol.level_count; i++)
			printf("%s%s\t%s\t%u", i ? "\t" : "", symbol.levels[i].function ?: "",
			       symbol.levels[i].source ?: "", symbol.levels[i].line);
		putchar('\n');
	}
	if (symbol_file_warning(file))
		fprintf(stderr, "%s\n", symbol_file_warning(file));
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	if (g_str_equal(argv[1], "--names")) {
		print_names();
		return 0;
	}
	AUTO(error) *error = print_symbols(argv[1]);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error != NULL;
}
