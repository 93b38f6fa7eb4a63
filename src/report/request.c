#include "report/request.h"

void report_write_rows(const struct report_request *request, const struct rows *rows,
		       const char *const *text_columns, size_t text_limit)
{
	bool is_cut_for_text = request->format == FORMAT_TEXT && request->limit == NO_LIMIT;
	struct sheet sheet = { rows, is_cut_for_text ? text_limit : request->limit, text_columns };

	sheet_write(request->out, &sheet, request->format);
	if (is_cut_for_text && rows->count > sheet.limit)
		fprintf(request->out, "... %zu more; --limit N shows them\n",
			rows->count - sheet.limit);
}
