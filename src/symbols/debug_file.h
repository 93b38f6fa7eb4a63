/* A binary's separate debug file. A candidate counts only if its content is of the same build. */
#pragma once

#include "symbols/elf_file.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/*
 * That of `binary`, which a process saw at `path`: looked for under our root folder and then under
 * that process's, `root`, unless that is -1. NULL if there is none.
 */
struct elf_file *debug_file_find(const struct elf_file *binary, const char *path, int root);

/* Where a folder such as DEBUG_FOLDER keeps it. `build_id` has at least three hex digits. */
char *debug_file_path(const char *folder, const char *build_id);

bool elf_has_dwarf(const struct elf_file *file);
bool elf_has_symbols(const struct elf_file *file); /* DWARF, or a full symbol table */
bool elf_has_code(const struct elf_file *file);
