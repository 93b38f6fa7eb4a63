#include "query/rows.h"

#include "base/sorted.h"
#include "tables/code.h"

struct ordering {
	const struct table *table;
	const struct column *column;
};

struct rows *rows_all(const struct table *table)
{
	struct rows *rows = g_new(struct rows, 1);

	*rows = (struct rows){
		.table = table,
		.indexes = g_new(uint32_t, table->row_count + 1),
		.count = table->row_count,
		.range = ALL_TIME,
		.time = table_column(table, "time_ns"),
	};
	for (size_t row = 0; row < rows->count; row++)
		rows->indexes[row] = (uint32_t)row;
	return rows;
}

struct rows *rows_adopt(struct table *table)
{
	struct rows *rows = rows_all(table);

	rows->owned_table = table;
	return rows;
}

struct rows *rows_copy(const struct rows *rows)
{
	struct rows *copy = g_memdup2(rows, sizeof(*rows));

	copy->owned_table = NULL;
	copy->indexes = g_memdup2(rows->indexes, (rows->count + 1) * sizeof(*rows->indexes));
	return copy;
}

void rows_free(struct rows *rows)
{
	g_clear_pointer(&rows->owned_table, table_free);
	g_free(rows->indexes);
	g_free(rows);
}

int64_t rows_get_clipped(const struct rows *rows, size_t row, const struct column *column)
{
	int64_t start_ns = table_get(rows->table, rows->indexes[row], rows->time);
	int64_t end_ns =
		sum_add(start_ns, table_get(rows->table, rows->indexes[row], rows->duration));

	start_ns = MAX(start_ns, rows->range.from_ns);
	return column == rows->time ? start_ns : MIN(end_ns, rows->range.to_ns) - start_ns;
}

void rows_keep_range(struct rows *rows, struct time_range range)
{
	size_t kept = 0;

	rows->range = range;
	rows->duration = table_column(rows->table, "duration_ns");
	for (size_t row = 0; row < rows->count; row++) {
		uint32_t index = rows->indexes[row];
		int64_t start_ns = table_get(rows->table, index, rows->time);
		int64_t length_ns =
			rows->duration ? table_get(rows->table, index, rows->duration) : 0;

		/* An instant is taken to last a nanosecond. */
		if (MAX(start_ns, range.from_ns) <
		    MIN(sum_add(start_ns, MAX(length_ns, 1)), range.to_ns))
			rows->indexes[kept++] = index;
	}
	rows->count = kept;
}

/* By their names, since their ids differ between a trace and a copy of it. */
static int compare_paths(const struct model *model, int64_t a, int64_t b)
{
	while (a != b && MIN(a, b) >= STACK_FIRST_ID) {
		const struct code_path *first = code_path(model->code, a);
		const struct code_path *second = code_path(model->code, b);
		int order = first->function == second->function
				    ? 0
				    : strcmp(model_text(model,
							code_function(model->code, first->function)
								->label),
					     model_text(model,
							code_function(model->code, second->function)
								->label));

		if (order)
			return order;
		a = first->parent;
		b = second->parent;
	}
	return COMPARE(a, b);
}

static int compare_cells(const struct table *table, const struct column *column, const void *a_row,
			 const void *b_row)
{
	int64_t a = table_get(table, *(const uint32_t *)a_row, column);
	int64_t b = table_get(table, *(const uint32_t *)b_row, column);

	if (column_is_text(column))
		return strcmp(model_text(table->model, a), model_text(table->model, b));
	return column->type == COLUMN_STACK ? compare_paths(table->model, a, b) : COMPARE(a, b);
}

static int compare_ascending(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;

	return compare_cells(ordering->table, ordering->column, a, b);
}

static int compare_largest_first(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	int order = compare_cells(ordering->table, ordering->column, b, a);

	for (const struct column *column = ordering->table->columns; !order && column->name;
	     column++)
		order = compare_cells(ordering->table, column, a, b);
	return order;
}

static void sort_rows(struct rows *rows, const struct column *column, GCompareDataFunc compare)
{
	struct ordering ordering = { rows->table, column };

	g_qsort_with_data(rows->indexes, (int)rows->count, sizeof(*rows->indexes), compare,
			  &ordering);
}

void rows_sort_by(struct rows *rows, const struct column *column)
{
	sort_rows(rows, column, compare_ascending);
}

void rows_sort_by_time(struct rows *rows)
{
	rows_sort_by(rows, rows->time);
}

void rows_sort_by_measure(struct rows *rows, const struct column *measure)
{
	sort_rows(rows, measure, compare_largest_first);
}

int64_t rows_number(const struct rows *rows, size_t row, const char *column)
{
	return rows_get(rows, row, table_column(rows->table, column));
}

const char *rows_text(const struct rows *rows, size_t row, const char *column)
{
	return model_text(rows->table->model, rows_number(rows, row, column));
}

int64_t rows_sum(const struct rows *rows, const char *column)
{
	const struct column *summed = table_column(rows->table, column);
	int64_t sum = 0;

	for (size_t row = 0; row < rows->count; row++)
		sum = sum_add(sum, rows_get(rows, row, summed));
	return sum;
}
