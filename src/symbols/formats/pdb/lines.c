#include "symbols/formats/pdb/lines.h"

#include "symbols/formats/pdb/codeview.h"

enum {
	DEBUG_S_LINES = 0xf2,
	DEBUG_S_FILECHKSMS = 0xf4,
	DEBUG_S_INLINEELINES = 0xf6,
	BLOCK_HEADER_SIZE = 12,
	ROW_SIZE = 8,
	INLINEES_HAVE_MORE_FILES = 1,
	LINE_MASK = 0xffffff,
	/* These tell a debugger how to step through code that has no line. */
	LINE_TO_STEP_OVER = 0xfeefee,
	LINE_TO_STEP_INTO = 0xf00f00,
};

struct row {
	uint64_t key; /* a table's number above an offset in it; or an id; or a file */
	struct pdb_position position;
};

struct pdb_lines {
	GArray *tables; /* extents, whose order is their number */
	GArray *rows;
	GArray *inlinees;
	GArray *files; /* the position's file is the offset of its name */
};

static const struct pdb_position nowhere = { .file = PDB_NO_FILE };

static void add_row(GArray *rows, uint64_t key, uint32_t file, uint32_t line)
{
	bool is_hidden = line == LINE_TO_STEP_OVER || line == LINE_TO_STEP_INTO;
	struct row row = { key, { file, is_hidden ? 0 : line } };

	g_array_append_val(rows, row);
}

static uint64_t row_key(const struct extent *table, uint32_t offset)
{
	return (uint64_t)table->order << 32 | offset;
}

/* A table has a block of rows for each run of code from one file. Columns may follow the rows. */
static void read_table(struct pdb_lines *lines, struct cursor *in)
{
	struct extent table = { .start = codeview_read_place(in), .order = lines->tables->len };

	cursor_le16(in); /* flags */
	table.size = cursor_le32(in);
	if (!table.size)
		return;
	g_array_append_val(lines->tables, table);
	while (cursor_left(in)) {
		uint32_t file = cursor_le32(in);
		uint64_t count = cursor_le32(in);
		uint64_t size = cursor_le32(in);
		struct cursor block = cursor_slice(in, size - BLOCK_HEADER_SIZE);
		struct cursor rows = cursor_slice(&block, count * ROW_SIZE);

		if (rows.failed)
			cursor_fail(in);
		while (cursor_left(&rows)) {
			uint64_t key = row_key(&table, cursor_le32(&rows));

			add_row(lines->rows, key, file, cursor_le32(&rows) & LINE_MASK);
		}
	}
}

static void read_inlinees(struct pdb_lines *lines, struct cursor *in)
{
	bool has_more_files = cursor_le32(in) == INLINEES_HAVE_MORE_FILES;

	while (cursor_left(in)) {
		uint32_t id = cursor_le32(in);
		uint32_t file = cursor_le32(in);
		uint32_t line = cursor_le32(in);
		uint64_t more_files = has_more_files ? cursor_le32(in) : 0;

		cursor_bytes(in, more_files * sizeof(uint32_t));
		if (!in->failed)
			add_row(lines->inlinees, id, file, line);
	}
}

static void read_files(struct pdb_lines *lines, struct cursor *in)
{
	for (size_t size = cursor_left(in); cursor_left(in);) {
		size_t file = size - cursor_left(in);
		uint32_t name = cursor_le32(in);
		uint8_t checksum_size = cursor_u8(in);

		cursor_bytes(in, 1 + checksum_size); /* and its kind */
		codeview_align(in, size - cursor_left(in));
		if (!in->failed)
			add_row(lines->files, file, name, 0);
	}
}

struct pdb_lines *pdb_lines_read(struct cursor *in)
{
	struct pdb_lines *lines = g_new0(struct pdb_lines, 1);

	lines->tables = g_array_new(false, false, sizeof(struct extent));
	lines->rows = g_array_new(false, false, sizeof(struct row));
	lines->inlinees = g_array_new(false, false, sizeof(struct row));
	lines->files = g_array_new(false, false, sizeof(struct row));
	while (cursor_left(in)) {
		uint32_t kind = cursor_le32(in);
		uint32_t size = cursor_le32(in);
		struct cursor part = cursor_slice(in, size);

		if (kind == DEBUG_S_LINES)
			read_table(lines, &part);
		else if (kind == DEBUG_S_INLINEELINES)
			read_inlinees(lines, &part);
		else if (kind == DEBUG_S_FILECHKSMS && !lines->files->len)
			read_files(lines, &part);
		in->failed |= part.failed;
		codeview_align(in, size);
	}
	g_array_sort(lines->tables, compare_extents);
	g_array_sort(lines->rows, compare_by_start);
	g_array_sort(lines->inlinees, compare_by_start);
	return lines;
}

void pdb_lines_free(struct pdb_lines *lines)
{
	g_array_unref(lines->tables);
	g_array_unref(lines->rows);
	g_array_unref(lines->inlinees);
	g_array_unref(lines->files);
	g_free(lines);
}

static const struct row *first_row_with(GArray *rows, uint64_t key)
{
	size_t before = key ? sorted_count_up_to(rows, key - 1) : 0;

	if (before == rows->len || g_array_index(rows, struct row, before).key != key)
		return NULL;
	return &g_array_index(rows, struct row, before);
}

struct pdb_position pdb_lines_at(const struct pdb_lines *lines, uint64_t place)
{
	const struct extent *table = extent_find(lines->tables, place);

	if (!table)
		return nowhere;
	uint64_t key = row_key(table, place - table->start);
	/* Of several rows at one address, the first has that byte and the last the rest, as in
	 * LLVM. */
	const struct row *row = first_row_with(lines->rows, key) ?: sorted_floor(lines->rows, key);

	return row && row->key >= row_key(table, 0) ? row->position : nowhere;
}

struct pdb_position pdb_lines_of_inlinee(const struct pdb_lines *lines, uint32_t id)
{
	const struct row *row = first_row_with(lines->inlinees, id);

	return row ? row->position : nowhere;
}

bool pdb_lines_file_name(const struct pdb_lines *lines, uint32_t file, uint32_t *offset)
{
	const struct row *row = first_row_with(lines->files, file);

	if (row)
		*offset = row->position.file;
	return row != NULL;
}
