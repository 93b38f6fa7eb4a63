/*
 * Breakpad's text format. Opening notes where each named record is; a name, and the lines of a
 * function, are read when a look-up first needs them.
 */
#include "base/sorted.h"
#include "symbols/formats/breakpad/body.h"
#include "symbols/formats/breakpad/fields.h"
#include "symbols/formats/names/plain_name.h"

enum record_kind {
	RECORD_FUNC,
	RECORD_PUBLIC,
	RECORD_FILE,
	RECORD_ORIGIN,
	RECORD_KINDS
};

struct record {
	uint64_t key; /* an address, or an id */
	union {
		uint64_t size; /* of a FUNC */
		uint64_t file; /* of an INLINE_ORIGIN */
	};
	const uint8_t *raw_name;
	const char *name;
};

struct breakpad {
	struct symbol_file *file;
	enum name_style style;
	GArray *records[RECORD_KINDS];
	GHashTable *bodies; /* by the record of their FUNC */
	bool may_lack_functions;
};

static bool breakpad_sniff(struct cursor content)
{
	cursor_accept(&content, BYTE_ORDER_MARK);
	return cursor_accept(&content, "MODULE ");
}

/* MODULE SYSTEM CPU ID NAME */
static struct error *read_module(struct breakpad *breakpad, struct cursor *in)
{
	struct cursor line;

	if (!breakpad_next_line(in, &line))
		return error_new(ERROR_FAILED, "the Breakpad file is cut short in its first line");
	breakpad_field(&line);
	struct cursor system = breakpad_field(&line);

	breakpad_field(&line);
	struct cursor id = breakpad_field(&line);
	bool is_windows = cursor_accept(&system, "windows") || cursor_accept(&system, "Windows");

	breakpad->style = is_windows ? NAMES_OF_WINDOWS : NAMES_OF_UNIX;
	breakpad->file->id = g_ascii_strup((const char *)id.at, MIN(cursor_left(&id), 128));
	if (!cursor_left(&id) || strspn(breakpad->file->id, "0123456789ABCDEF") != cursor_left(&id))
		return error_new(ERROR_FAILED, "the Breakpad file's MODULE line has no valid id");
	return NULL;
}

/* The older INLINE_ORIGIN has a file's id before the name. */
static uint64_t read_origin_file(struct cursor *line)
{
	struct cursor ahead = *line;
	uint64_t file = breakpad_file_id(&ahead);

	if (!cursor_left(&ahead))
		return BREAKPAD_NO_FILE;
	*line = ahead;
	return file;
}

static void index_record(struct breakpad *breakpad, enum record_kind kind, struct cursor line)
{
	bool is_code = kind == RECORD_FUNC || kind == RECORD_PUBLIC;
	struct record record = { 0 };

	if (is_code) {
		cursor_accept(&line, "m "); /* other functions were folded into this one */
		record.key = breakpad_number(&line, 16);
		record.size = kind == RECORD_FUNC ? breakpad_number(&line, 16) : 0;
		breakpad_field(&line); /* the size of its parameters */
	} else {
		record.key = breakpad_number(&line, 10);
		record.file = kind == RECORD_ORIGIN ? read_origin_file(&line) : BREAKPAD_NO_FILE;
	}
	record.raw_name = line.at;
	breakpad->may_lack_functions |= is_code && line.failed;
	if (line.failed)
		symbol_file_warn(breakpad->file, "some of its records are damaged");
	else if (kind != RECORD_FUNC || record.size)
		g_array_append_val(breakpad->records[kind], record);
}

static void index_records(struct breakpad *breakpad, struct cursor in)
{
	bool has_unwind_rules = false;
	struct cursor line;

	while (breakpad_next_line(&in, &line)) {
		if (cursor_accept(&line, "FUNC "))
			index_record(breakpad, RECORD_FUNC, line);
		else if (cursor_accept(&line, "PUBLIC "))
			index_record(breakpad, RECORD_PUBLIC, line);
		else if (cursor_accept(&line, "FILE "))
			index_record(breakpad, RECORD_FILE, line);
		else if (cursor_accept(&line, "INLINE_ORIGIN "))
			index_record(breakpad, RECORD_ORIGIN, line);
		else if (cursor_accept(&line, "STACK "))
			has_unwind_rules = true;
	}
	if (in.failed)
		symbol_file_warn(breakpad->file, "it is cut short");
	/* The unwind rules come last, so a cut among them loses no name. */
	breakpad->may_lack_functions |= in.failed && !has_unwind_rules;
}

/* Of several with one key, a search finds the first in the file. */
static int compare_records(const void *a, const void *b)
{
	const struct record *left = a;
	const struct record *right = b;

	return compare_by_start(a, b) ?: COMPARE(right->raw_name, left->raw_name);
}

static struct error *breakpad_open(struct symbol_file *file)
{
	struct breakpad *breakpad = file->reader = g_new0(struct breakpad, 1);
	struct cursor in = cursor_over_bytes(file->bytes);

	breakpad->file = file;
	breakpad->bodies =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)breakpad_body_free);
	for (size_t kind = 0; kind < RECORD_KINDS; kind++)
		breakpad->records[kind] = g_array_new(false, false, sizeof(struct record));
	TRY(read_module(breakpad, &in));
	index_records(breakpad, in);
	for (size_t kind = 0; kind < RECORD_KINDS; kind++)
		g_array_sort(breakpad->records[kind], compare_records);
	return NULL;
}

static void breakpad_free(void *reader)
{
	struct breakpad *breakpad = reader;

	for (size_t kind = 0; kind < RECORD_KINDS; kind++)
		g_array_unref(breakpad->records[kind]);
	g_hash_table_unref(breakpad->bodies);
	g_free(breakpad);
}

/* Gives the record's name, and returns the lines after it. */
static struct cursor split_record(const struct breakpad *breakpad, const struct record *record,
				  struct cursor *name)
{
	struct cursor in = cursor_over_bytes(breakpad->file->bytes);

	in.at = record->raw_name;
	*name = cursor_over("", 0);
	breakpad_next_line(&in, name);
	return in;
}

static char *copy_raw_name(const struct breakpad *breakpad, const struct record *record)
{
	struct cursor name;

	split_record(breakpad, record, &name);
	return g_strndup((const char *)name.at, cursor_left(&name));
}

/* dump_syms marks with these the code for which it has no name. */
static bool is_placeholder(const char *name)
{
	return g_str_has_prefix(name, "<unknown") || g_str_equal(name, "<name omitted>");
}

static const char *function_name(struct breakpad *breakpad, struct record *record)
{
	if (!record)
		return NULL;
	if (!record->name) {
		g_autofree char *raw = copy_raw_name(breakpad, record);

		record->name = plain_name_keep(breakpad->file->texts,
					       is_placeholder(raw) ? "" : raw, breakpad->style);
	}
	return *record->name ? record->name : NULL;
}

static struct record *record_by_id(struct breakpad *breakpad, enum record_kind kind, uint64_t id)
{
	struct record *record = sorted_floor(breakpad->records[kind], id);

	return record && record->key == id ? record : NULL;
}

static const char *source_name(struct breakpad *breakpad, uint64_t id)
{
	struct record *record = record_by_id(breakpad, RECORD_FILE, id);

	if (record && !record->name) {
		g_autofree char *raw = copy_raw_name(breakpad, record);

		record->name = g_string_chunk_insert(breakpad->file->texts, raw);
	}
	return record ? record->name : NULL;
}

static const struct breakpad_body *body_of(struct breakpad *breakpad, struct record *function)
{
	struct breakpad_body *body = g_hash_table_lookup(breakpad->bodies, function);
	struct cursor name;

	if (body)
		return body;
	body = breakpad_body_read(split_record(breakpad, function, &name), function->key);
	g_hash_table_insert(breakpad->bodies, function, body);
	if (body->is_damaged)
		symbol_file_warn(breakpad->file, "some of its lines are damaged");
	return body;
}

static void describe(struct breakpad *breakpad, struct record *function, uint64_t offset,
		     struct symbol *symbol)
{
	const struct breakpad_body *body = body_of(breakpad, function);
	struct symbol_level *level = symbol->levels;
	uint64_t caller_file = body->file;
	const struct breakpad_range *range;

	level->function = function_name(breakpad, function);
	while ((range = breakpad_range_at(body->calls, symbol->level_count - 1, offset))) {
		struct record *origin = record_by_id(breakpad, RECORD_ORIGIN, range->origin);

		level->line = range->line;
		level->source = source_name(
			breakpad, range->file == BREAKPAD_NO_FILE ? caller_file : range->file);
		if (symbol->level_count == SYMBOL_MAX_LEVELS)
			return;
		level = &symbol->levels[symbol->level_count++];
		*level = (struct symbol_level){ .function = function_name(breakpad, origin) };
		caller_file = origin ? origin->file : BREAKPAD_NO_FILE;
	}
	range = breakpad_range_at(body->lines, 0, offset);
	if (range) {
		level->line = range->line;
		level->source = source_name(breakpad, range->file);
	}
}

static void breakpad_find(void *reader, uint64_t address, struct symbol *symbol)
{
	struct breakpad *breakpad = reader;
	struct record *function = sorted_floor(breakpad->records[RECORD_FUNC], address);

	if (function && address - function->key < MIN(function->size, UINT32_MAX)) {
		describe(breakpad, function, address - function->key, symbol);
		return;
	}
	struct record *public = sorted_floor(breakpad->records[RECORD_PUBLIC], address);

	/* A PUBLIC has no size. It ends at the next record, unless that may have been lost. */
	if (!public || (function && function->key >= public->key) ||
	    (breakpad->may_lack_functions && address != public->key))
		return;
	symbol->levels[0].function = function_name(breakpad, public);
}

const struct symbol_format breakpad_format = {
	.sniff = breakpad_sniff,
	.open = breakpad_open,
	.find = breakpad_find,
	.free = breakpad_free,
};
