#include "symbols/formats/breakpad/body.h"

#include "base/sorted.h"
#include "symbols/formats/breakpad/fields.h"

static uint64_t range_key(uint64_t depth, uint64_t offset)
{
	return depth << 32 | offset;
}

static void add_range(GArray *ranges, struct breakpad_range range, uint64_t depth, uint64_t offset)
{
	range.key = range_key(depth, offset);
	if (range.size && offset <= UINT32_MAX && depth < SYMBOL_MAX_LEVELS)
		g_array_append_val(ranges, range);
}

/* ADDRESS SIZE LINE FILE */
static void read_line(struct breakpad_body *body, struct cursor *line, uint64_t function_start)
{
	uint64_t address = breakpad_number(line, 16);
	struct breakpad_range range = { .size = breakpad_number(line, 16) };

	range.line = breakpad_number(line, 10);
	range.file = breakpad_file_id(line);
	if (!line->failed)
		add_range(body->lines, range, 0, address - function_start);
}

static size_t count_fields(struct cursor line)
{
	size_t count = 0;

	for (; cursor_left(&line); count++)
		breakpad_field(&line);
	return count;
}

/* DEPTH LINE [FILE] ORIGIN, then pairs of ADDRESS SIZE: only their count shows if FILE is there. */
static void read_call(struct breakpad_body *body, struct cursor *line, uint64_t function_start)
{
	bool has_file = count_fields(*line) % 2 == 0;
	uint64_t depth = breakpad_number(line, 10);
	struct breakpad_range range = { .line = breakpad_number(line, 10) };

	range.file = has_file ? breakpad_file_id(line) : BREAKPAD_NO_FILE;
	range.origin = breakpad_number(line, 10);
	while (cursor_left(line)) {
		uint64_t address = breakpad_number(line, 16);

		range.size = breakpad_number(line, 16);
		if (!line->failed)
			add_range(body->calls, range, depth, address - function_start);
	}
}

static uint64_t own_file(const struct breakpad_body *body)
{
	for (size_t i = 0; i < body->lines->len; i++) {
		struct breakpad_range *line = &g_array_index(body->lines, struct breakpad_range, i);

		if (!breakpad_range_at(body->calls, 0, line->key))
			return line->file;
	}
	return BREAKPAD_NO_FILE;
}

struct breakpad_body *breakpad_body_read(struct cursor in, uint64_t function_start)
{
	struct breakpad_body *body = g_new0(struct breakpad_body, 1);
	struct cursor line;

	body->lines = g_array_new(false, false, sizeof(struct breakpad_range));
	body->calls = g_array_new(false, false, sizeof(struct breakpad_range));
	while (breakpad_next_line(&in, &line) && !cursor_accept(&line, "FUNC ") &&
	       !cursor_accept(&line, "PUBLIC ") && !cursor_accept(&line, "STACK ")) {
		if (cursor_accept(&line, "INLINE "))
			read_call(body, &line, function_start);
		else if (cursor_left(&line) && !cursor_accept(&line, "FILE ") &&
			 g_ascii_isxdigit(*line.at))
			read_line(body, &line, function_start);
		body->is_damaged |= line.failed;
	}
	g_array_sort(body->lines, compare_by_start);
	g_array_sort(body->calls, compare_by_start);
	body->file = own_file(body);
	return body;
}

void breakpad_body_free(struct breakpad_body *body)
{
	g_array_unref(body->lines);
	g_array_unref(body->calls);
	g_free(body);
}

const struct breakpad_range *breakpad_range_at(GArray *ranges, uint32_t depth, uint64_t offset)
{
	uint64_t key = range_key(depth, offset);
	const struct breakpad_range *range = sorted_floor(ranges, key);

	return range && range->key >> 32 == depth && key - range->key < range->size ? range : NULL;
}
