/* The actions on page faults and on processes' counters. */
#include "query/breakdown.h"
#include "query/counter_summary.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"

static void end_with_process_and_file(FILE *out, const struct rows *rows, size_t row)
{
	layout_process(out, rows, row);
	if (table_column(rows->table, "file")) {
		fputs(", ", out);
		layout_quoted(out, rows_text(rows, row, "file"));
	}
	fputc('\n', out);
}

/*
 * The rows of one process, or of one file, stay together, and the largest come first at both
 * levels.
 */
void action_hardfault(const struct action_request *request)
{
	AUTO(rows) *faults = query_range(request->model, &faults_table, request->range);
	AUTO(rows) *pairs = rows_group_by(faults, PROCESS_KEYS, "file");
	const char *measure = request->switches & SWITCH_BYTES ? "bytes" : "count";
	AUTO(breakdown) *sections = breakdown_new(
		pairs, request->switches & SWITCH_FILE ? COLUMNS("file") : COLUMNS(PROCESS_KEYS));
	g_autofree int64_t *totals = g_new0(int64_t, sections->groups->count + 1);
	int64_t *numbers = rows_add_column(pairs, "section", COLUMN_NUMBER);
	int64_t *ranks = rows_add_column(pairs, "rank", COLUMN_NUMBER);

	for (size_t row = 0; row < pairs->count; row++)
		totals[sections->group_of_row[row]] = sum_add(totals[sections->group_of_row[row]],
							      rows_number(pairs, row, measure));
	for (size_t row = 0; row < pairs->count; row++) {
		numbers[pairs->indexes[row]] = sections->group_of_row[row];
		ranks[pairs->indexes[row]] = -totals[sections->group_of_row[row]];
	}
	rows_sort_by_measure(pairs, table_column(pairs->table, measure));
	rows_sort_by(pairs, table_column(pairs->table, "section"));
	rows_sort_by(pairs, table_column(pairs->table, "rank"));
	fprintf(request->out, "%10s, %10s, %10s, %23s, FileName\n", "Count", "Bytes", "IOTime",
		PROCESS_HEADING);
	for (size_t row = 0; row < pairs->count; row++) {
		LAYOUT_NUMBERS(request->out, pairs, row, "count", "bytes", "duration_ns");
		end_with_process_and_file(request->out, pairs, row);
	}
}

void action_pagefault(const struct action_request *request)
{
	bool is_detailed = request->switches & SWITCH_DETAIL;
	AUTO(rows) *faults = query_range(request->model, &all_faults_table, request->range);
	AUTO(breakdown) *sums =
		breakdown_new(faults, COLUMNS(PROCESS_KEYS, is_detailed ? "file" : NULL));
	static const char *const kinds[] = { "hard", "transition", "demand_zero", "copy_on_write",
					     NULL };

	for (const char *const *kind = kinds; *kind; kind++)
		breakdown_add_sum(sums, *kind, NULL, "kind", *kind);
	rows_sort_by_measure(sums->groups, table_column(sums->groups->table, "count"));
	fprintf(request->out, "%10s, %10s, %10s, %10s, %10s, %10s, %23s%s\n", "Count", "Time",
		"Hard", "Transition", "DemandZero", "CopyOnWrite", PROCESS_HEADING,
		is_detailed ? ", FileName" : "");
	for (size_t row = 0; row < sums->groups->count; row++) {
		LAYOUT_NUMBERS(request->out, sums->groups, row, "count", "duration_ns");
		layout_numbers(request->out, sums->groups, row, kinds);
		end_with_process_and_file(request->out, sums->groups, row);
	}
}

void action_perfctrs(const struct action_request *request)
{
	AUTO(rows) *counters =
		query_range(request->model, &counters_table,
			    (struct time_range){ ALL_TIME.from_ns, request->range.to_ns });
	AUTO(rows) *summary = counter_summary_make(counters, request->range.from_ns);

	fprintf(request->out, "%23s, %10s, %10s, %10s, %10s, Counter\n", PROCESS_HEADING, "First",
		"Min", "Max", "Last");
	for (size_t row = 0; row < summary->count; row++) {
		layout_named_process(request->out, rows_text(summary, row, "process"),
				     MAX(rows_number(summary, row, "pid"), 0));
		fputs(", ", request->out);
		LAYOUT_NUMBERS(request->out, summary, row, "first", "min", "max", "last");
		layout_text(request->out, 0, rows_text(summary, row, "name"));
		fputc('\n', request->out);
	}
}
