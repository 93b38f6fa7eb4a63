#include <inttypes.h>

#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

void action_marks(const struct action_request *request)
{
	AUTO(rows) *marks = query_range(request->model, &marks_table, request->range);

	rows_sort_by_time(marks);
	fprintf(request->out, "Mark Type, TimeStamp, Label\n");
	for (size_t row = 0; row < marks->count; row++) {
		fprintf(request->out, "Mark, %" PRId64 ", ",
			layout_us(rows_number(marks, row, "time_ns")));
		layout_text(request->out, 0, rows_text(marks, row, "text"));
		fputc('\n', request->out);
	}
}
