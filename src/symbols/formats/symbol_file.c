#include "symbols/formats/format.h"

static const struct symbol_format *const formats[] = { &pdb_format, &breakpad_format };

/* What servers and people hand over in place of symbols. Case is ignored. */
static const struct {
	const char *start;
	const char *description;
} lookalikes[] = {
	{ "<!doctype html", "an HTML page" },
	{ "<html", "an HTML page" },
	{ "<head", "an HTML page" },
	{ "<!--", "an HTML page" },
	{ "<?xml", "an XML document" },
	{ "{", "a JSON document" },
	{ "BSJB", "a portable .NET PDB, which describes no machine code" },
	{ "Microsoft C/C++ program database 2", "a PDB 2.0, from before Visual C++ 7" },
	{ "Microsoft MSFZ", "a compressed PDB (MSFZ)" },
	{ "Microsoft C/C++", "a PDB that is cut short or damaged" },
	{ "MSCF", "a cabinet" },
	{ "PK\3\4", "a zip archive" },
	{ "\x1f\x8b", "gzip data" },
	{ "\x28\xb5\x2f\xfd", "zstd data" },
	{ "MZ", "a Windows program or library" },
	{ "\177ELF", "an ELF file" },
	{ "version https://git-lfs", "a Git LFS pointer" },
};

static struct error *explain_refusal(struct cursor in)
{
	if (!cursor_left(&in))
		return error_new(ERROR_FAILED, "the file is empty");
	cursor_accept(&in, BYTE_ORDER_MARK);
	while (cursor_left(&in) && g_ascii_isspace(*in.at))
		in.at++;
	for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
		const char *start = lookalikes[i].start;

		if (cursor_left(&in) >= strlen(start) &&
		    g_ascii_strncasecmp((const char *)in.at, start, strlen(start)) == 0)
			return error_new(ERROR_FAILED, "it looks like %s",
					 lookalikes[i].description);
	}
	return error_new(ERROR_FAILED, "it is neither a PDB nor a Breakpad file");
}

static struct error *open_as(const struct symbol_format *format, GBytes *bytes,
			     struct symbol_file **out)
{
	AUTO(symbol_file) *file = g_new0(struct symbol_file, 1);

	file->format = format;
	file->bytes = g_bytes_ref(bytes);
	file->texts = g_string_chunk_new(4096);
	TRY(format->open(file));
	*out = take(file);
	return NULL;
}

struct error *symbol_file_open(GBytes *bytes, struct symbol_file **out)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->sniff(cursor_over_bytes(bytes)))
			return open_as(formats[i], bytes, out);
	return explain_refusal(cursor_over_bytes(bytes));
}

void symbol_file_free(struct symbol_file *file)
{
	if (!file)
		return;
	g_clear_pointer(&file->reader, file->format->free);
	g_string_chunk_free(file->texts);
	g_bytes_unref(file->bytes);
	g_free(file->id);
	g_free(file);
}

const char *symbol_file_id(const struct symbol_file *file)
{
	return file->id;
}

const char *symbol_file_warning(const struct symbol_file *file)
{
	return file->warning;
}

void symbol_file_find(struct symbol_file *file, uint64_t address, struct symbol *symbol)
{
	symbol->levels[0] = (struct symbol_level){ 0 };
	symbol->level_count = 1;
	symbol->is_made_up = false;
	file->format->find(file->reader, address, symbol);
}
