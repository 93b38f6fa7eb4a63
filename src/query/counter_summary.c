#include "query/counter_summary.h"

#include "query/group.h"

struct rows *counter_summary_make(const struct rows *counters, int64_t from_ns)
{
	AUTO(rows) *ordered = rows_copy(counters);
	g_autofree uint32_t *group_of_row = g_new(uint32_t, counters->count + 1);
	const struct column *values = table_column(counters->table, "value");
	struct grouping grouping;

	rows_sort_by_time(ordered);
	error_free(grouping_parse(counters->table, "process,pid,process_start_ns,name", &grouping));
	grouping.group_of_row = group_of_row;
	struct rows *groups = rows_group(ordered, &grouping);
	int64_t *first = rows_add_column(groups, "first", COLUMN_NUMBER);
	int64_t *least = rows_add_column(groups, "min", COLUMN_NUMBER);
	int64_t *most = rows_add_column(groups, "max", COLUMN_NUMBER);
	int64_t *last = rows_add_column(groups, "last", COLUMN_NUMBER);
	uint32_t groups_met = 0; /* they are numbered as they are met */

	for (size_t row = 0; row < ordered->count; row++) {
		uint32_t group = group_of_row[row];
		int64_t value = rows_get(ordered, row, values);

		if (group == groups_met || rows_get(ordered, row, ordered->time) <= from_ns)
			first[group] = least[group] = most[group] = value;
		groups_met += group == groups_met;
		least[group] = MIN(least[group], value);
		most[group] = MAX(most[group], value);
		last[group] = value;
	}
	for (size_t row = 0; row < groups->count; row++)
		groups->indexes[row] = (uint32_t)row;
	rows_sort_by(groups, table_column(groups->table, "pid"));
	return groups;
}
