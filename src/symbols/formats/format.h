/* What the reader of each format provides, and what they all share. */
#pragma once

#include "base/cursor.h"
#include "symbols/formats/symbol_file.h"

struct symbol_file {
	const struct symbol_format *format;
	void *reader;
	GBytes *bytes;
	GStringChunk *texts; /* of the names and sources that look-ups gave */
	char *id;
	const char *warning;
};

struct symbol_format {
	bool (*sniff)(struct cursor content);
	/* Sets `reader` and `id`. The reader is freed even if this fails. */
	struct error *(*open)(struct symbol_file *file);
	/* `symbol` comes with one empty level. */
	void (*find)(void *reader, uint64_t address, struct symbol *symbol);
	void (*free)(void *reader);
};

extern const struct symbol_format breakpad_format;
extern const struct symbol_format pdb_format;

/* `warning` is a literal. */
static inline void symbol_file_warn(struct symbol_file *file, const char *warning)
{
	if (!file->warning)
		file->warning = warning;
}

/* Steps over `text` if that comes next. */
static inline bool cursor_accept(struct cursor *in, const char *text)
{
	size_t size = strlen(text);

	if (cursor_left(in) < size || memcmp(in->at, text, size) != 0)
		return false;
	in->at += size;
	return true;
}

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
