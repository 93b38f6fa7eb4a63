/* Looks for symbol files in the zip that a trace came in: in any folder, and any letter case. */
#pragma once

#include "symbols/search/candidate.h"

struct symbol_archive;

/* NULL if it can no longer be read. */
struct symbol_archive *symbol_archive_open(const char *path);
void symbol_archive_free(struct symbol_archive *archive);

/* Notes in `module` how it went. NULL if in vain. */
struct candidate *symbol_archive_search(const struct symbol_archive *archive,
					struct wanted_module *module);
