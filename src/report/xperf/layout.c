#include "report/xperf/layout.h"

#include <inttypes.h>

#include "base/text.h"

#define UNIX_EPOCH_AS_FILE_TIME INT64_C(116444736000000000)

enum {
	NAME_WIDTH = 16
};

void layout_text(FILE *out, int width, const char *text)
{
	g_autofree char *printable = text_printable(text);

	fprintf(out, "%*s", width, printable);
}

void layout_quoted(FILE *out, const char *text)
{
	g_autofree char *printable = g_strdelimit(text_printable(text), "\"", '\'');

	fprintf(out, "\"%s\"", printable);
}

void layout_process(FILE *out, const struct rows *rows, size_t row)
{
	/* A comma would shift every later field of the row. */
	g_autofree char *name = g_strdelimit(g_strdup(rows_text(rows, row, "process")), ",", '_');

	layout_text(out, NAME_WIDTH, name);
	fprintf(out, " (%4" PRId64 ")", rows_number(rows, row, "pid"));
}

uint64_t layout_process_key(const struct rows *rows, size_t row)
{
	return (uint64_t)rows_number(rows, row, "pid") << 32 |
	       (uint32_t)layout_us(rows_number(rows, row, "process_start_ns"));
}

void layout_function(FILE *out, const char *module, const char *function)
{
	layout_text(out, NAME_WIDTH, module);
	fputc('!', out);
	layout_text(out, 0, function);
}

int64_t layout_file_time(int64_t unix_ns)
{
	return UNIX_EPOCH_AS_FILE_TIME + unix_ns / 100;
}
