/* Watches the events of a ring for the moments at which it is to be saved. */
#pragma once

#include "record/options.h"
#include "trace/definitions.h"

struct triggers;

/* Borrows `options` and `definitions`. */
struct triggers *triggers_new(const struct trigger_options *options,
			      const struct definitions *definitions, unsigned cpu_count);
void triggers_free(struct triggers *triggers);
DEFINE_AUTO(triggers)

/* Each event, as it is written. `context` is the triggers. */
void triggers_observe(void *context, enum event_kind kind, const int64_t *values);

struct firing {
	enum trigger_kind kind;
	int64_t time_ns;
	uint32_t tid;  /* of a stall */
	char *text;    /* for its mark; the caller frees it */
	bool is_saved; /* the limits on rate and count allow it */
};

/* The next that has fired, given that all events up to `read_ns` were observed; false if none. */
bool triggers_take(struct triggers *triggers, int64_t read_ns, struct firing *firing);

/* A line for each thread that has not been seen, and one for the saves that the limits withheld. */
char *triggers_explain(const struct triggers *triggers);

/* "stall", "mark" or "cpu". */
const char *trigger_kind_name(enum trigger_kind kind);
