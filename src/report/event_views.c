#include "report/event_views.h"

#include <inttypes.h>

#include "query/breakdown.h"
#include "query/filter.h"
#include "report/quality.h"
#include "tables/logged/logged.h"

struct error *view_events(const struct report_request *request, const struct rows *rows,
			  const struct view_options *options)
{
	AUTO(rows) *groups =
		rows_group_by(rows, "provider", "event", "opcode", "level", "keywords");

	return view_finish(request, rows, groups,
			   COLUMNS("count", "level", "keywords", "provider", "event", "opcode"),
			   VIEW_TEXT_ROWS);
}

struct error *view_regions(const struct report_request *request, const struct rows *rows,
			   const struct view_options *options)
{
	AUTO(rows) *ended = rows_copy(rows);

	TRY(rows_keep_where(ended, "ended=true"));
	AUTO(breakdown) *breakdown = breakdown_new(ended, COLUMNS("provider", "region"));

	breakdown_add_percentiles(breakdown);
	breakdown_add_extremes(breakdown);
	return view_finish(request, rows, breakdown->groups,
			   COLUMNS("count", "duration_ns", "mean_ns", "p50_ns", "p90_ns", "p99_ns",
				   "max_ns", "provider", "region"),
			   VIEW_TEXT_ROWS);
}

char *events_summarise(const struct report_request *request)
{
	uint64_t count = trace_summary(request->model->trace)->rows[EVENT_PROVIDER_EVENT];

	return count ? g_strdup_printf(
			       "The trace has %" PRIu64
			       " events of providers; see the views events and regions.\n\n",
			       count)
		     : g_strdup("");
}

void events_assess(struct table *quality, const struct rows *rows)
{
	if (table_column(rows->table, "is_opaque")) {
		quality_add_count(
			quality, "undecoded_events", rows_sum(rows, "is_opaque"),
			"Events whose fields are unknown",
			"Give their provider's manifest or MOF file with --manifest (tracerpt: -import), or install it.");
		return;
	}
	quality_add_count(
		quality, "unended_regions", (int64_t)rows->count - rows_sum(rows, "ended"),
		"Regions that never stop",
		"The view regions leaves them out. A stop needs its start's name, and its thread or its activity id.");
	quality_add_count(quality, "stops_without_starts",
			  quality->model->logged->stops_without_starts, "Stops without a start",
			  "Those regions began before the trace, or in a pause or a loss.");
}
