/* Some rows of a table, in some order. Each step of a query takes these and gives these. */
#pragma once

#include "tables/table.h"

/* A list of columns' names, and those that tell one process from any other. */
#define COLUMNS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define PROCESS_KEYS "process", "pid", "process_start_ns"

struct rows {
	const struct table *table;
	struct table *owned_table; /* the same, if it is to be freed with the rows */
	uint32_t *indexes;
	size_t count;
	/* If the rows are spans, their times and durations read as clipped to the range. */
	struct time_range range;
	const struct column *time;
	const struct column *duration;
};

/* All rows of `table`, which must outlive them. */
struct rows *rows_all(const struct table *table);

/* The same, but it takes `table`. */
struct rows *rows_adopt(struct table *table);

/* The same rows of the same table, which must outlive them. */
struct rows *rows_copy(const struct rows *rows);

void rows_free(struct rows *rows);
DEFINE_AUTO(rows)

void rows_keep_range(struct rows *rows, struct time_range range);
/* Ascending, and stable. */
void rows_sort_by(struct rows *rows, const struct column *column);
void rows_sort_by_time(struct rows *rows);

/*
 * By `measure`, largest first; then by each column in turn, so that the order is always the same.
 */
void rows_sort_by_measure(struct rows *rows, const struct column *measure);

int64_t rows_get_clipped(const struct rows *rows, size_t row, const struct column *column);

/* Of a span, as the range clips it. */
static inline int64_t rows_duration(const struct rows *rows, size_t row)
{
	return rows_get_clipped(rows, row, rows->duration);
}

static inline int64_t rows_get(const struct rows *rows, size_t row, const struct column *column)
{
	if (rows->duration && (column == rows->time || column == rows->duration))
		return rows_get_clipped(rows, row, column);
	return table_get(rows->table, rows->indexes[row], column);
}

/* For reports, which know their columns, and read few rows. */
int64_t rows_number(const struct rows *rows, size_t row, const char *column);
const char *rows_text(const struct rows *rows, size_t row, const char *column);
int64_t rows_sum(const struct rows *rows, const char *column);

/* A damaged trace can hold any number, and a sum of them must not overflow. */
static inline int64_t sum_add(int64_t sum, int64_t value)
{
	return __builtin_add_overflow(sum, value, &sum) ? INT64_MAX : sum;
}
