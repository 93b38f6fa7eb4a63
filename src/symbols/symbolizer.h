/* Names the addresses of one ELF module. It parses DWARF, so it never runs with privilege. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol.h"

struct symbolizer;

enum symbol_detail {
	SYMBOLS_WITH_LINES,
	SYMBOLS_NAMES_ONLY, /* leaves DWARF alone */
};

/* Takes both files; `debug` is the separate debug file. Either may be NULL. */
struct symbolizer *symbolizer_new(struct elf_file *binary, struct elf_file *debug,
				  enum symbol_detail detail);
void symbolizer_free(struct symbolizer *symbolizer);
DEFINE_AUTO(symbolizer)

/* Whether a file that it maps has been overwritten, after which no look-up is safe. */
bool symbolizer_is_stale(const struct symbolizer *symbolizer);

/* The address of the code at `offset` in the binary. False if only a debug file is at hand. */
bool symbolizer_address_of(const struct symbolizer *symbolizer, uint64_t offset, uint64_t *address);

/* The strings in `symbol` last as the symbolizer does. It always has at least one level. */
void symbolizer_find(struct symbolizer *symbolizer, uint64_t address, struct symbol *symbol);
