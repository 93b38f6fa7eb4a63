/*
 * Looks for symbol files in folders, whether flat or laid out as stores. Names match in any letter
 * case, as on Windows. Each folder is listed once, so a module that is not there costs no call.
 */
#pragma once

#include "symbols/search/candidate.h"

struct folders;

struct folders *folders_new(void);
void folders_free(struct folders *folders);
DEFINE_AUTO(folders)

/* Notes in `module` how it went. NULL if in vain. */
struct candidate *folders_search(struct folders *folders, const char *folder,
				 struct wanted_module *module);

/* The trace's own folder, and those in it where Windows' tools leave symbols. */
GPtrArray *folders_beside(struct folders *folders, const char *trace_path);
