/* Source lines and inlined calls, from DWARF. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol.h"

struct dwarf_lines;

/* NULL if `file` has no DWARF. `file` must outlive the result. */
struct dwarf_lines *dwarf_lines_open(const struct elf_file *file);
void dwarf_lines_free(struct dwarf_lines *lines);

/* Fills in the levels of `symbol`, with names still mangled. They last as `lines` does. */
void dwarf_lines_find(struct dwarf_lines *lines, uint64_t address, struct symbol *symbol);
