/* Finds a module's files. A candidate counts only if its content is that of the wanted build. */
#pragma once

#include "symbols/symbolizer.h"

/* A build that a trace speaks of. Strings that it lacks are empty. */
struct module_identity {
	const char *path;
	const char *build_id;
	const char *sha256;
};

/*
 * The separate debug file of `binary`, which a process saw at `path`: looked for under our root
 * folder and then under that process's, `root`, unless that is -1. NULL if there is none.
 */
struct elf_file *search_debug_file(const struct elf_file *binary, const char *path, int root);

/* Looks in each of the NULL-terminated `folders`, then where the module was. NULL if in vain. */
struct symbolizer *search_module(const struct module_identity *module, char *const *folders);
