/* Writes events of one trace into another, each with the definitions that it needs and no more. */
#pragma once

#include "rewrite/scrub.h"
#include "trace/past.h"
#include "trace/writer.h"

struct copier;
struct symbol_search;

/* Borrows all three. `scrubber` may be NULL. */
struct copier *copier_new(struct trace *trace, struct trace_writer *writer,
			  struct scrubber *scrubber);
void copier_free(struct copier *copier);
DEFINE_AUTO(copier)

/*
 * Has it look, as a report would, for the names that the trace lacks. That parses DWARF, which a
 * recorder must leave to its worker. It borrows `search`.
 */
void copier_seek_names(struct copier *copier, struct symbol_search *search);

/* After the last event: does that search, and writes the names that waited for it. */
void copier_finish(struct copier *copier);

/* A string of the trace that is read. */
const char *copier_text(const struct copier *copier, int64_t string);

/* Whether a stack of that trace is more than the one frame that a bare sample has. */
bool copier_has_callers(const struct copier *copier, int64_t stack);

/* Gives `event` the ids of the trace that is written. */
void copier_translate(struct copier *copier, struct event *event);

/* Writes the event that was last translated. */
void copier_put(struct copier *copier, struct event event);

/* Both at once. */
void copier_write(struct copier *copier, struct event event);

/* The first event of a kind that describes the trace; all zeros if it has none. */
struct event copier_description(const struct copier *copier, enum event_kind kind);

/* A gap on every CPU wherever the file is damaged, since the copy will not be. */
void copier_list_damage(const struct copier *copier, event_handler *handle, void *context);
