/* The parser of decorated names. Names hold types and types hold names; each has its file. */
#pragma once

#include "symbols/formats/format.h"

enum {
	BACK_REFERENCES = 10
};

/* A type as C declares it, on either side of where a name would be. */
struct type_text {
	const char *left;
	const char *right;
	bool is_pointer;
};

/* A digit repeats an earlier name, or an earlier parameter's type. Each template starts afresh. */
struct back_references {
	struct cursor spellings[BACK_REFERENCES];
	const char *names[BACK_REFERENCES];
	const char *types[BACK_REFERENCES];
	unsigned name_count;
	unsigned type_count;
};

/* Failure is that of `in`. The parsers then return empty text, and every loop ends. */
struct decoration {
	struct cursor in;
	struct back_references earlier;
	GPtrArray *texts;
	size_t text_size;
	unsigned depth;
};

static inline bool decoration_accept(struct decoration *parser, const char *code)
{
	return cursor_accept(&parser->in, code);
}

static inline char decoration_peek(const struct decoration *parser)
{
	struct cursor ahead = parser->in;

	return cursor_u8(&ahead);
}

/* For loops over a list that ends with `@`. */
static inline bool decoration_has_more(struct decoration *parser)
{
	return !parser->in.failed && !decoration_accept(parser, "@");
}

const char *decoration_fail(struct decoration *parser);

/* Text that lasts as the parser does. */
const char *decoration_format(struct decoration *parser, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Fails the parser if it is too deep. If not, the caller lowers `depth` again. */
bool decoration_descend(struct decoration *parser);

const char *decoration_number(struct decoration *parser);
const char *decoration_type_name(struct decoration *parser);
const char *decoration_type(struct decoration *parser);

/* What follows a symbol's name. Returns a function's return type, or else "". */
const char *decoration_symbol_type(struct decoration *parser);

/* The operator or special member whose code comes next; NULL if it is not a fixed text. */
const char *decoration_operator(struct decoration *parser);
