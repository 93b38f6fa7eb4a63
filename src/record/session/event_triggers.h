/* The triggers that a provider's event sets off, or a region that runs too long. */
#pragma once

#include "record/options.h"
#include "trace/definitions.h"

struct event_triggers;

/* `limit_ns` is 0 for an event. A region's moment is the one at which it passed its limit. */
typedef void event_trigger_handler(void *context, int64_t time_ns, uint32_t tid, const char *name,
				   int64_t limit_ns);

/* Borrows `options` and `definitions`. */
struct event_triggers *event_triggers_new(const struct trigger_options *options,
					  const struct definitions *definitions,
					  event_trigger_handler *on_fired, void *context);
void event_triggers_free(struct event_triggers *triggers);

/* Each event of any kind, as it is written. */
void event_triggers_observe(struct event_triggers *triggers, enum event_kind kind,
			    const int64_t *values, const void *bytes);

/* Looks at the regions that are still open, given that all up to `now_ns` has been observed. */
void event_triggers_check(struct event_triggers *triggers, int64_t now_ns);

/* Adds a line for each name that has not been seen. */
void event_triggers_explain(const struct event_triggers *triggers, GString *lines);
