/* A session's providers of all three kinds: programs that log, tracepoints and USDT probes. */
#pragma once

#include "record/providers/apps.h"

struct providers;

/* `sink` has the recorder's parts, and the rest zero. It borrows `options`. */
struct error *providers_open(const struct recording_options *options, struct sink sink,
			     struct providers **out);
void providers_free(struct providers *providers);
DEFINE_AUTO(providers)

/* Enables the programs, once the trace has begun. */
void providers_begin(struct providers *providers);

/* NULL until then, or if the session asks for no program's provider. */
struct apps *providers_apps(const struct providers *providers);

/* Each record of the ring of lifetimes, as it is read. */
void providers_note_lifetime(struct providers *providers, const struct lifetime_record *record);

/* A record of a tracepoint or a USDT probe, or the stack that comes before it. */
void providers_write_record(struct providers *providers, const struct record *record);

void providers_hold(const struct providers *providers, struct holdings *holdings);
void providers_tidy(struct providers *providers);

/* Replaces what is asked of programs. The session has no probes, and neither has `list`. */
struct error *providers_change(struct providers *providers, const char *list);

/* Asks the providers in `list` to log their state. `asked` is how many have been. */
struct error *providers_ask_for_state(struct providers *providers, const char *list,
				      unsigned *asked);

/* A line for each that has not been met and for each trouble. At the start, fewer are odd. */
char *providers_explain(const struct providers *providers, bool is_start);
