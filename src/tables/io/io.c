/* File operations, disk transfers and hard faults in one table, so that they join by file. */
#include "base/id_map.h"
#include "tables/io/io_table.h"

enum {
	BYTES = IO_OWN_FIELDS,
	PATH,
	OUTCOME,
	SOURCE,
	CALL,
};

static const struct column columns[] = {
	IO_TIME_COLUMN,
	IO_DURATION_COLUMN,
	IO_BYTES_COLUMN(BYTES),
	IO_THREAD_COLUMNS,
	{ "source", COLUMN_KEYWORD, SOURCE, NULL, COLUMN_DETAIL },
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "call", COLUMN_KEYWORD, CALL, NULL, COLUMN_DETAIL },
	{ "error", COLUMN_KEYWORD, OUTCOME },
	IO_FILE_COLUMNS(PATH),
	IO_STACK_COLUMNS,
	{ 0 },
};

static const struct source {
	const struct table_type *type;
	const char *name;
	const char *op_prefix; /* NULL if its name is its only op */
} sources[] = {
	{ &files_table, "call", "" },
	{ &disk_table, "disk", "disk_" },
	{ &faults_table, "fault" },
};

static uint32_t rename_op(struct model *model, const struct source *source, struct id_map *names,
			  int64_t op)
{
	uint32_t name = id_map_get(names, (uint64_t)op, 0);

	if (!name) {
		g_autofree char *text = source->op_prefix ? g_strconcat(source->op_prefix,
									model_text(model, op), NULL)
							  : NULL;

		name = (uint32_t)model_intern(model, text ?: source->name);
		id_map_put(names, (uint64_t)op, 0, name);
	}
	return name;
}

static void append_source(struct table *table, const struct source *source, struct time_range range)
{
	AUTO(table) *part = table_load(table->model, source->type, range);
	const struct column *bytes = table_column(part, "bytes");
	const struct column *file = table_column(part, "file");
	const struct column *error = table_column(part, "error");
	const struct column *call = table_column(part, "call");
	const struct vector *fields = part->vectors;
	int64_t name = model_intern(table->model, source->name);
	AUTO_ID_MAP op_names = { 0 };

	for (size_t row = 0; row < part->row_count; row++)
		table_append(
			table, vector_get(&fields[EVENT_TIME], row),
			vector_get(&fields[IO_DURATION], row), vector_get(&fields[IO_CPU], row),
			vector_get(&fields[IO_TID], row), vector_get(&fields[IO_STACK], row),
			rename_op(table->model, source, &op_names, vector_get(&fields[IO_OP], row)),
			table_get(part, row, bytes), table_get(part, row, file),
			error ? table_get(part, row, error) : 0, name,
			call ? table_get(part, row, call) : 0);
}

static void fill(struct table *table, struct time_range range)
{
	table->narrow_vectors = ~(1U << EVENT_TIME | 1U << IO_DURATION | 1U << BYTES);
	table->has_margins = true;
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
		append_source(table, &sources[i], range);
}

const struct table_type io_table = { "io", "a row of files, disk or faults", columns, fill,
				     "FILE_IO, DISK_IO or HARD_FAULTS" };
