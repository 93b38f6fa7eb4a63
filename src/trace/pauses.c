#include "trace/pauses.h"

#include "trace/timeline.h"

/* `field` has the value `begins` at the start of each, and `ends` at its end. */
static GArray *list_stretches(struct trace *trace, enum event_kind kind, unsigned field,
			      int64_t begins, int64_t ends)
{
	AUTO(timeline) *timeline = timeline_load(trace, &kind, 1);
	GArray *stretches = stretches_new();
	struct time_range open = { INT64_MAX };

	for (struct moment moment; timeline_next(timeline, &moment);) {
		open.to_ns = moment.time_ns;
		if (moment_get(&moment, field) == begins) {
			open.from_ns = MIN(open.from_ns, MAX(moment.time_ns, 0));
		} else if (moment_get(&moment, field) == ends) {
			g_array_append_val(stretches, open);
			open.from_ns = INT64_MAX;
		}
	}
	/* A machine cannot be asleep at the end, so that would be a lost event. */
	open.to_ns = kind == EVENT_PAUSE ? trace_summary(trace)->duration_ns : 0;
	stretches_tidy(g_array_append_val(stretches, open));
	return stretches;
}

GArray *trace_list_pauses(struct trace *trace)
{
	return list_stretches(trace, EVENT_PAUSE, PAUSE_IS_PAUSED, true, false);
}

GArray *trace_list_suspends(struct trace *trace)
{
	return list_stretches(trace, EVENT_CPU_PRESENCE, PRESENCE_CHANGE, PRESENCE_SUSPEND,
			      PRESENCE_RESUME);
}
