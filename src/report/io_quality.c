#include "report/io_quality.h"

#include "query/filter.h"
#include "report/quality.h"
#include "trace/io_words.h"

static const struct doubt {
	const char *name;
	const char *condition;
	const char *message;
	const char *remedy;
} doubts[] = {
	{ "unnamed_files", "file=" FILE_UNKNOWN, "Rows whose file is not known",
	  "A path was invalid, the recorder fell behind, or a driver such as dm-crypt made the request." },
	{ "cut_paths", "path_cut=true", "Rows whose path is longer than 4096 bytes",
	  "Only its end is kept, after \"" CUT_PATH_MARKER "\"." },
	{ "unfinished_io", "error=" OUTCOME_UNFINISHED, "Requests whose end was not seen",
	  "They have no service time." },
};

void io_quality_assess(struct table *table, const struct rows *rows)
{
	for (const struct doubt *doubt = doubts; doubt < doubts + G_N_ELEMENTS(doubts); doubt++) {
		AUTO(rows) *found = rows_copy(rows);
		AUTO(error) *no_such_column = rows_keep_where(found, doubt->condition);
		g_autofree char *message =
			g_strdup_printf("%s: %zu.", doubt->message, found->count);

		if (!no_such_column && found->count)
			quality_add(table, doubt->name, (int64_t)found->count, false, message,
				    doubt->remedy);
	}
}
