#include "report/formats/markup.h"

/* XML has no way at all to write most control characters, so they become U+FFFD. */
void markup_write(FILE *out, const char *before, const char *text, const char *after)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) legal = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar letter = g_utf8_get_char(at);
		bool is_legal =
			letter < ' ' ? strchr("\t\n\r", *at) != NULL : (letter | 1) != 0xffff;

		g_string_append_unichar(legal, is_legal ? letter : 0xfffd);
	}
	g_autoptr(GString) escaped = g_string_new(NULL);
	g_autofree char *marked = g_markup_escape_text(legal->str, -1);

	/* A reader turns a bare carriage return into a line feed. */
	g_string_replace(g_string_append(escaped, marked), "\r", "&#13;", 0);
	fprintf(out, "%s%s%s", before, escaped->str, after);
}

static void write_cell(FILE *out, const char *before, const struct rows *rows, size_t row,
		       const struct column *column, const char *after)
{
	g_autofree char *text = sheet_format_cell(rows, row, column);

	markup_write(out, before, text, after);
}

void markup_write_xml_table(FILE *out, const char *title, const struct sheet *sheet)
{
	const struct column *columns[TABLE_MAX_COLUMNS];
	size_t count = sheet_columns(sheet, FORMAT_CSV, columns);

	markup_write(out, "\t<Table name=\"", title, "\"");
	fprintf(out, " rows=\"%zu\">\n", sheet->rows->count);
	for (size_t row = 0; row < sheet_row_count(sheet); row++) {
		fputs("\t\t<Item>\n", out);
		for (size_t i = 0; i < count; i++) {
			markup_write(out, "\t\t\t<Data name=\"", columns[i]->name, "\">");
			write_cell(out, "", sheet->rows, row, columns[i], "</Data>\n");
		}
		fputs("\t\t</Item>\n", out);
	}
	fputs("\t</Table>\n", out);
}

void markup_write_html_table(FILE *out, const char *title, const struct sheet *sheet)
{
	const struct column *columns[TABLE_MAX_COLUMNS];
	size_t count = sheet_columns(sheet, FORMAT_CSV, columns);

	markup_write(out, "<h2>", title, "</h2>\n<table><tr>");
	for (size_t i = 0; i < count; i++)
		markup_write(out, "<th>", columns[i]->name, "</th>");
	for (size_t row = 0; row < sheet_row_count(sheet); row++) {
		fputs("</tr>\n<tr>", out);
		for (size_t i = 0; i < count; i++)
			write_cell(out,
				   column_is_text(columns[i]) ? "<td>" : "<td class=\"number\">",
				   sheet->rows, row, columns[i], "</td>");
	}
	fputs("</tr></table>\n", out);
	if (sheet->rows->count > sheet->limit)
		fprintf(out, "<p>The first %zu of %zu rows.</p>\n", sheet->limit,
			sheet->rows->count);
}
