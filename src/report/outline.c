#include "report/outline.h"

struct line {
	size_t row;
	size_t depth;
	bool has_earlier_sibling;
	bool has_later_sibling;
};

static GArray *choose_lines(const struct rows *tree, int64_t least_share)
{
	GArray *lines = g_array_new(false, false, sizeof(struct line));
	/* For each depth of the path that is open, its place in `lines`. */
	g_autoptr(GArray) open = g_array_new(false, false, sizeof(unsigned));
	const struct column *percent = table_column(tree->table, "percent");

	for (size_t row = 0; row < tree->count; row++) {
		if (rows_get(tree, row, percent) < least_share)
			continue;
		struct line line = { row, (size_t)rows_number(tree, row, "depth") };

		line.has_earlier_sibling = line.depth < open->len;
		if (line.has_earlier_sibling)
			g_array_index(lines, struct line, g_array_index(open, unsigned, line.depth))
				.has_later_sibling = true;
		g_array_append_val(g_array_set_size(open, line.depth), lines->len);
		g_array_append_val(lines, line);
	}
	return lines;
}

struct rows *outline_draw(const struct rows *tree, int64_t least_share)
{
	struct model *model = tree->table->model;
	struct table *table = table_new(model, tree->table->columns);
	g_autoptr(GArray) lines = choose_lines(tree, least_share);
	g_autoptr(GString) margin = g_string_new(NULL);
	/* For each depth of the path that is open, the length of its children's margin. */
	g_autoptr(GArray) margins = g_array_new(false, false, sizeof(size_t));

	for (unsigned i = 0; i < lines->len; i++) {
		const struct line *line = &g_array_index(lines, struct line, i);
		bool is_branch =
			!line->depth || line->has_earlier_sibling || line->has_later_sibling;
		bool is_open = line->depth && line->has_later_sibling;

		g_string_truncate(
			margin, line->depth ? g_array_index(margins, size_t, line->depth - 1) : 0);
		g_autofree char *text = g_strconcat(margin->str,
						    !is_branch || !line->depth ? ""
						    : is_open		       ? "|- "
									       : "`- ",
						    rows_text(tree, line->row, "function"), NULL);

		g_string_append(margin, !is_branch    ? ""
					: is_open     ? "|  "
					: line->depth ? "   "
						      : "  ");
		g_array_append_val(g_array_set_size(margins, line->depth), margin->len);
		table_append(table, (int64_t)line->depth, model_intern(model, text),
			     rows_number(tree, line->row, "count"),
			     rows_number(tree, line->row, "weight_ns"),
			     rows_number(tree, line->row, "percent"),
			     rows_number(tree, line->row, "self_ns"));
	}
	return rows_adopt(table);
}
