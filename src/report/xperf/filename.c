#include "query/filter.h"
#include "query/group.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

void action_filename(const struct action_request *request)
{
	AUTO(rows) *io = query_range(request->model, &io_table, request->range);

	error_free(rows_keep_where(io, "file!~^\\([a-z ]+\\)$")); /* labels */
	AUTO(rows) *files = rows_group_by(io, "file");

	rows_sort_by(files, table_column(files->table, "file"));
	fprintf(request->out, "%18s, FileName\n", "FileObject");
	for (size_t row = 0; row < files->count; row++) {
		layout_file_object(request->out, files, row);
		fputs(", ", request->out);
		layout_quoted(request->out, rows_text(files, row, "file"));
		fputc('\n', request->out);
	}
}
