/*
 * The frames of a copy whose names may be missing or poor. Their names are written last, so that
 * symbols are looked for once, and only for the modules that the copy turned out to need.
 */
#pragma once

#include "symbols/search/search.h"
#include "trace/definitions.h"

struct late_names;

/* Borrows all three. */
struct late_names *late_names_new(struct symbol_search *search, struct trace *trace,
				  const struct definitions *definitions);
void late_names_free(struct late_names *names);

/* Takes a frame on, if a search could do anything for it. */
bool late_names_defer(struct late_names *names, uint32_t frame);

/* `symbol` is NULL if nothing better was found than what the frame has. */
typedef void late_name_writer(void *context, uint32_t frame, const struct symbol *symbol);

/* Searches, and calls `write` once for each frame that was taken on. */
void late_names_find(struct late_names *names, late_name_writer *write, void *context);
