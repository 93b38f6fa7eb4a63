/* Asks the servers of a symbol path for many modules: the hottest first, and several at once. */
#pragma once

#include "symbols/search/candidate.h"
#include "symbols/search/path.h"

typedef void symbol_teller(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* `found` is borrowed, and NULL if no server had the module. */
typedef void fetch_handler(void *context, struct wanted_module *module, struct candidate *found);

struct fetch_request {
	const struct symbol_path *path;
	int64_t limit_ns; /* as the user set it */
	int64_t left_ns;  /* of that */
	symbol_teller *say;
	fetch_handler *handle; /* called once for each module, on the caller's thread */
	void *context;
};

/* Whether that place is a server that could have the module. */
bool fetch_could_ask(const struct place *place, const struct wanted_module *module);

/* Sorts `modules`. What is found is also put in the server's caches. */
void fetch_modules(const struct fetch_request *request, GPtrArray *modules);
