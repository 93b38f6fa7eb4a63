#include "symbols/formats/pdb/inlinees.h"

#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/pdb/codeview.h"

enum {
	TYPE_STREAM = 2,
	ID_STREAM = 4,
	MOST_SUBSTRINGS = 16,
};

enum leaf {
	LF_CLASS = 0x1504,
	LF_STRUCTURE = 0x1505,
	LF_UNION = 0x1506,
	LF_ENUM = 0x1507,
	LF_INTERFACE = 0x1519,
	LF_FUNC_ID = 0x1601,
	LF_MFUNC_ID = 0x1602,
	LF_SUBSTR_LIST = 0x1604,
	LF_STRING_ID = 0x1605,
	LF_CLASS2 = 0x1608,
	LF_STRUCTURE2 = 0x1609,
	LF_UNION2 = 0x160a,
	LF_INTERFACE2 = 0x160b,
	LF_NUMERIC = 0x8000,
};

/* What comes before the name of each kind of type that can have methods. */
static const struct {
	enum leaf kind;
	uint8_t fixed_size;
	uint8_t numbers;
} class_layouts[] = {
	{ LF_CLASS, 16, 1 },	  { LF_STRUCTURE, 16, 1 },  { LF_INTERFACE, 16, 1 },
	{ LF_UNION, 8, 1 },	  { LF_ENUM, 12, 0 },	    { LF_CLASS2, 16, 2 },
	{ LF_STRUCTURE2, 16, 2 }, { LF_INTERFACE2, 16, 2 }, { LF_UNION2, 8, 2 },
};

/* Records are numbered as they come, so the stream is walked as far as has been needed. */
struct numbered_records {
	struct msf_stream stream;
	uint32_t first_number;
	uint64_t next_offset;
	GArray *offsets;
};

struct pdb_inlinees {
	struct numbered_records types;
	struct numbered_records ids;
	GStringChunk *texts;
	GHashTable *names; /* by id */
};

static struct numbered_records open_records(struct msf_stream stream)
{
	return (struct numbered_records){
		.stream = stream,
		.next_offset = msf_read_number(stream, 4, sizeof(uint32_t)), /* the header's size */
		.first_number = msf_read_number(stream, 8, sizeof(uint32_t)),
		.offsets = g_array_new(false, false, sizeof(uint32_t)),
	};
}

struct pdb_inlinees *pdb_inlinees_new(const struct msf *msf, GStringChunk *texts)
{
	struct pdb_inlinees *inlinees = g_new0(struct pdb_inlinees, 1);

	inlinees->types = open_records(msf_stream(msf, TYPE_STREAM));
	inlinees->ids = open_records(msf_stream(msf, ID_STREAM));
	inlinees->texts = texts;
	inlinees->names = g_hash_table_new(NULL, NULL);
	return inlinees;
}

void pdb_inlinees_free(struct pdb_inlinees *inlinees)
{
	g_array_unref(inlinees->types.offsets);
	g_array_unref(inlinees->ids.offsets);
	g_hash_table_unref(inlinees->names);
	g_free(inlinees);
}

static struct codeview_record find_record(struct numbered_records *records, uint32_t number,
					  GByteArray *spill)
{
	uint32_t index = number - records->first_number;

	if (number < records->first_number)
		return (struct codeview_record){ 0 };
	while (records->offsets->len <= index) {
		uint64_t size =
			msf_read_number(records->stream, records->next_offset, sizeof(uint16_t));
		uint32_t offset = records->next_offset;

		if (size < sizeof(uint16_t))
			return (struct codeview_record){ 0 };
		g_array_append_val(records->offsets, offset);
		records->next_offset += sizeof(uint16_t) + size;
	}
	return codeview_record_at(records->stream, g_array_index(records->offsets, uint32_t, index),
				  spill);
}

/* A small number stands for itself. A larger one is a leaf that says how many bytes follow. */
static void skip_number(struct cursor *in)
{
	static const uint8_t sizes[] = { 1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8 };
	size_t leaf = cursor_le16(in);

	if (leaf >= LF_NUMERIC + G_N_ELEMENTS(sizes))
		cursor_fail(in);
	else if (leaf >= LF_NUMERIC)
		cursor_bytes(in, sizes[leaf - LF_NUMERIC]);
}

static void append_class(struct pdb_inlinees *inlinees, uint32_t type, GString *out)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct codeview_record record = find_record(&inlinees->types, type, spill);

	for (size_t i = 0; i < G_N_ELEMENTS(class_layouts); i++) {
		if (class_layouts[i].kind != record.kind)
			continue;
		cursor_bytes(&record.body, class_layouts[i].fixed_size);
		for (size_t number = 0; number < class_layouts[i].numbers; number++)
			skip_number(&record.body);
		g_string_append(out, cursor_string(&record.body));
	}
}

/* A long string has its start in a list of others, which have no lists of their own. */
static void append_string(struct pdb_inlinees *inlinees, uint32_t id, bool is_whole, GString *out)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	g_autoptr(GByteArray) list_spill = g_byte_array_new();
	struct codeview_record record = find_record(&inlinees->ids, id, spill);

	if (record.kind != LF_STRING_ID)
		return;
	struct codeview_record list =
		find_record(&inlinees->ids, cursor_le32(&record.body), list_spill);
	uint32_t count = is_whole && list.kind == LF_SUBSTR_LIST ? cursor_le32(&list.body) : 0;

	for (uint32_t i = 0; i < MIN(count, MOST_SUBSTRINGS); i++)
		append_string(inlinees, cursor_le32(&list.body), false, out);
	g_string_append(out, cursor_string(&record.body));
}

/* The last part of a qualified name, whose templates' arguments may be qualified too. */
static const char *last_part(const char *name)
{
	int depth = 0;

	for (const char *at = name + strlen(name); at > name; at--) {
		depth += (at[-1] == '>') - (at[-1] == '<');
		if (!depth && at[-1] == ':')
			return at;
	}
	return name;
}

/* MSVC gives constructors and destructors their names only where they are not inlined. */
static char *qualify(const char *scope, const char *name)
{
	if (!*scope)
		return g_strdup(name);
	if (g_str_equal(name, "{ctor}"))
		return g_strconcat(scope, "::", last_part(scope), NULL);
	if (g_str_equal(name, "{dtor}"))
		return g_strconcat(scope, "::~", last_part(scope), NULL);
	return g_strconcat(scope, "::", name, NULL);
}

static const char *read_name(struct pdb_inlinees *inlinees, uint32_t id)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	g_autoptr(GString) scope_name = g_string_new(NULL);
	struct codeview_record record = find_record(&inlinees->ids, id, spill);
	uint32_t scope = cursor_le32(&record.body);

	cursor_le32(&record.body); /* its type */
	const char *own_name = cursor_string(&record.body);

	if (!*own_name || (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID))
		return "";
	if (record.kind == LF_MFUNC_ID)
		append_class(inlinees, scope, scope_name);
	else
		append_string(inlinees, scope, true, scope_name);
	g_autofree char *name = qualify(scope_name->str, own_name);

	return plain_name_keep(inlinees->texts, name, NAMES_OF_WINDOWS);
}

const char *pdb_inlinees_name(struct pdb_inlinees *inlinees, uint32_t id)
{
	const char *name = g_hash_table_lookup(inlinees->names, GUINT_TO_POINTER(id));

	if (!name) {
		name = read_name(inlinees, id);
		g_hash_table_insert(inlinees->names, GUINT_TO_POINTER(id), (void *)name);
	}
	return *name ? name : NULL;
}
