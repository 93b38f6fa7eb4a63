/* A Breakpad file is lines of fields, with one space between them and a name as the last. */
#pragma once

#include "symbols/formats/format.h"

/* Takes the next line, without its ending. A line that has no ending is cut, and fails `in`. */
static inline bool breakpad_next_line(struct cursor *in, struct cursor *line)
{
	if (!cursor_left(in))
		return false;
	const uint8_t *newline = memchr(in->at, '\n', cursor_left(in));

	if (!newline) {
		cursor_fail(in);
		return false;
	}
	*line = cursor_slice(in, newline - in->at);
	cursor_u8(in);
	while (cursor_left(line) && line->end[-1] == '\r')
		line->end--;
	return true;
}

static inline struct cursor breakpad_field(struct cursor *line)
{
	const uint8_t *start = line->at;

	while (cursor_left(line) && *line->at != ' ')
		line->at++;
	struct cursor field = { .at = start, .end = line->at };

	while (cursor_accept(line, " "))
		;
	return field;
}

/* Fails `line` unless the next field is a number. */
static inline uint64_t breakpad_number(struct cursor *line, int base)
{
	struct cursor field = breakpad_field(line);
	bool is_number = cursor_left(&field) > 0 && cursor_left(&field) <= 16;
	uint64_t value = 0;

	while (is_number && cursor_left(&field)) {
		int digit = g_ascii_xdigit_value(cursor_u8(&field));

		is_number = digit >= 0 && digit < base;
		value = value * base + digit;
	}
	if (!is_number)
		cursor_fail(line);
	return value;
}

/* The id of a FILE, which is -1 for code that has none. */
static inline uint64_t breakpad_file_id(struct cursor *line)
{
	bool is_none = cursor_accept(line, "-");
	uint64_t id = breakpad_number(line, 10);

	return is_none ? UINT64_MAX : id;
}
