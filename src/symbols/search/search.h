/*
 * Finds the names that a trace lacks: beside it, in folders, and last on servers. A file counts
 * only if its content is of the wanted build. This parses untrusted files and may use the network,
 * so the recorder has no part in it.
 */
#pragma once

#include "symbols/search/fetch.h"
#include "symbols/search/module_names.h"

struct symbol_search {
	struct symbol_path *path;
	int64_t time_limit_ns; /* for all the asking of servers; 0 to ask none */
	int64_t spent_ns;
	bool may_ask_servers; /* to be set only where names will be shown or kept */
	symbol_teller *say;   /* of progress, and of the path's notes */
};

symbol_teller symbol_search_say_nothing;

/* With an empty path, and silent. It counts its references. */
struct symbol_search *symbol_search_new(void);
struct symbol_search *symbol_search_ref(struct symbol_search *search);
void symbol_search_free(struct symbol_search *search);
DEFINE_AUTO(symbol_search)

/* Only then is a named frame of an ELF module looked up again, if it has no line. */
static inline bool symbol_search_has_places(const struct symbol_search *search)
{
	return search->path->places->len;
}

bool symbol_search_has_servers(const struct symbol_search *search);

/* Says what could not be taken as it was written, unless that has been said. */
void symbol_search_say_notes(struct symbol_search *search, const char *subject);

typedef void names_handler(void *context, const struct wanted_module *module,
			   struct module_names *names);

/*
 * Calls `handle` once for each of `modules` that anything is found for, and notes in each where it
 * looked. NULLs among them are skipped. `trace_path`, which may be NULL, is that of the trace, or
 * if it `is_archived`, of its zip.
 */
void symbol_search_run(struct symbol_search *search, const char *trace_path, bool is_archived,
		       const GPtrArray *modules, names_handler *handle, void *context);
