#include "tables/io/io_table.h"

static const struct column columns[] = {
	IO_TIME_COLUMN,
	IO_DURATION_COLUMN,
	IO_BYTES_COLUMN(FAULT_BYTES),
	IO_THREAD_COLUMNS,
	{ "kind", COLUMN_KEYWORD, IO_OP },
	{ "address", COLUMN_ADDRESS, FAULT_ADDRESS },
	{ "offset", COLUMN_NUMBER, FAULT_OFFSET, if_applicable },
	IO_FILE_COLUMNS(FAULT_FILE),
	IO_STACK_COLUMNS,
	{ 0 },
};

static void fill_all(struct table *table, struct time_range range)
{
	io_table_fill(table, EVENT_PAGE_FAULT, range);
}

static void fill_hard(struct table *table, struct time_range range)
{
	int64_t hard = model_intern(table->model, "hard");
	unsigned field_count = event_field_count(EVENT_PAGE_FAULT);
	size_t kept = 0;

	fill_all(table, range);
	for (size_t row = 0; row < table->row_count; row++) {
		if (vector_get(&table->vectors[IO_OP], row) != hard)
			continue;
		for (unsigned field = 0; field < field_count; field++)
			vector_set(&table->vectors[field], kept,
				   vector_get(&table->vectors[field], row));
		kept++;
	}
	table->row_count = kept;
}

const struct table_type faults_table = { "faults", "a hard fault", columns, fill_hard,
					 "HARD_FAULTS" };
const struct table_type all_faults_table = { "all_faults", "a page fault, hard or soft", columns,
					     fill_all, "ALL_FAULTS" };
