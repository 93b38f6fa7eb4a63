#include "symbols/formats/pdb/publics.h"

#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/pdb/codeview.h"

enum {
	S_PUB32 = 0x110e,
	PUBLIC_IS_CODE = 0x3,
	HEADER_SIZE = 28,
};

struct public_symbol {
	uint64_t place;
	uint32_t record_offset;
	bool is_code;
	const char *name; /* once it has been asked for */
};

struct pdb_publics {
	struct symbol_file *file;
	struct msf_stream records;
	enum name_style style;
	GArray *symbols;
	GByteArray *spill;
};

/* Of several at one place, a search finds a function before a label, and then the first. */
static int compare_publics(const void *a, const void *b)
{
	const struct public_symbol *left = a;
	const struct public_symbol *right = b;

	return COMPARE(left->place, right->place) ?:
		       COMPARE(left->is_code, right->is_code) ?:
		       COMPARE(right->record_offset, left->record_offset);
}

static bool add_public(struct pdb_publics *publics, uint32_t offset)
{
	struct codeview_record record =
		codeview_record_at(publics->records, offset, publics->spill);
	struct public_symbol symbol = { .record_offset = offset };

	symbol.is_code = cursor_le32(&record.body) & PUBLIC_IS_CODE;
	symbol.place = codeview_read_place(&record.body);
	if (record.kind != S_PUB32 || record.body.failed)
		return false;
	g_array_append_val(publics->symbols, symbol);
	return true;
}

/*
 * They are taken from the address map, after the hash table. The stream of records itself also
 * holds every global, and whatever an incremental link has replaced.
 */
struct pdb_publics *pdb_publics_read(struct symbol_file *file, const struct dbi *dbi)
{
	struct pdb_publics *publics = g_new0(struct pdb_publics, 1);
	g_autoptr(GByteArray) spill = g_byte_array_new();
	uint64_t hash_size = msf_read_number(dbi->publics, 0, sizeof(uint32_t));
	uint64_t map_size = msf_read_number(dbi->publics, sizeof(uint32_t), sizeof(uint32_t));
	struct cursor map = msf_read(dbi->publics, HEADER_SIZE + hash_size, map_size, spill);

	publics->file = file;
	publics->records = dbi->symbols;
	publics->style = dbi->is_x86 ? NAMES_OF_X86_LINKER : NAMES_OF_WINDOWS;
	publics->symbols = g_array_new(false, false, sizeof(struct public_symbol));
	publics->spill = g_byte_array_new();
	while (cursor_left(&map))
		if (!add_public(publics, cursor_le32(&map)))
			cursor_fail(&map);
	if (map.failed) {
		/* The code of one that is lost would take the name of the one before. */
		g_array_set_size(publics->symbols, 0);
		symbol_file_warn(file, "its public symbols are damaged");
	}
	g_array_sort(publics->symbols, compare_publics);
	return publics;
}

void pdb_publics_free(struct pdb_publics *publics)
{
	g_array_unref(publics->symbols);
	g_byte_array_unref(publics->spill);
	g_free(publics);
}

const char *pdb_publics_find(struct pdb_publics *publics, uint64_t earliest, uint64_t place)
{
	struct public_symbol *symbol = sorted_floor(publics->symbols, place);

	if (!symbol || symbol->place < earliest)
		return NULL;
	if (!symbol->name) {
		struct codeview_record record =
			codeview_record_at(publics->records, symbol->record_offset, publics->spill);

		cursor_le32(&record.body);
		codeview_read_place(&record.body);
		symbol->name = plain_name_keep(publics->file->texts, cursor_string(&record.body),
					       publics->style);
	}
	return *symbol->name ? symbol->name : NULL;
}
