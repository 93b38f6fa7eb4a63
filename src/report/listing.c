#include "report/listing.h"

#include "query/group.h"
#include "report/quality.h"

enum {
	TEXT_ROWS = 100
};

struct error *listing_write(const struct report_request *request, const struct table_type *type,
			    const char *by)
{
	AUTO(rows) *rows = NULL;
	AUTO(rows) *groups = NULL;
	struct grouping grouping;

	TRY(report_select(request, type, &rows));
	if (by) {
		TRY(grouping_parse(rows->table, by, &grouping));
		groups = rows_group(rows, &grouping);
	} else {
		rows_sort_by_time(rows);
	}
	report_write_rows(request, groups ?: rows, NULL, TEXT_ROWS);
	/*
	 * A listing of some samples, such as the cut ones, says nothing of the quality of the rest.
	 */
	bool is_judged = type == &samples_table || type == &events_table;

	quality_warn(request, is_judged && !request->selection.conditions ? rows : NULL);
	return NULL;
}
