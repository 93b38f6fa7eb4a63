/* Watches the events of a ring for the moments at which it is to be saved. */
#pragma once

#include "record/options.h"
#include "trace/writer.h"

struct triggers;

/* Borrows `options` and `definitions`. */
struct triggers *triggers_new(const struct trigger_options *options,
			      const struct definitions *definitions, unsigned cpu_count);
void triggers_free(struct triggers *triggers);
DEFINE_AUTO(triggers)

/* Each event, as it is written. `context` is the triggers. */
written_event_handler triggers_observe;

struct firing {
	enum trigger_kind kind;
	int64_t time_ns;
	uint32_t tid;	  /* of a stall, an event or a region */
	char *text;	  /* for its mark; the caller frees it */
	const char *name; /* of an event or a region, as the options have it */
	bool is_saved;	  /* the limits on rate and count allow it */
};

/*
 * The next that has fired, given that all events up to `read_ns` were observed, or those of
 * programs up to `logged_ns`; false if none.
 */
bool triggers_take(struct triggers *triggers, int64_t read_ns, int64_t logged_ns,
		   struct firing *firing);

/* A line for each thread that has not been seen, and one for the saves that the limits withheld. */
char *triggers_explain(const struct triggers *triggers);

/* "stall", "mark", "cpu", "event" or "region". */
const char *trigger_kind_name(enum trigger_kind kind);
