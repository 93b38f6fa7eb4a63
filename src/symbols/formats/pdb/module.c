#include "symbols/formats/pdb/module.h"

#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/pdb/inline_sites.h"

enum {
	S_THUNK32 = 0x1102,
	S_LPROC32 = 0x110f,
	S_GPROC32 = 0x1110,
	S_TRAMPOLINE = 0x112c,
	S_SEPCODE = 0x1132,
	S_LPROC32_ID = 0x1146,
	S_GPROC32_ID = 0x1147,
	S_LPROC32_DPC = 0x1155,
	S_LPROC32_DPC_ID = 0x1156,
	SIGNATURE_SIZE = 4,
	MOST_NESTED_PROCEDURES = 16,
};

static void read_whole(struct cursor *in, struct pdb_procedure *procedure)
{
	cursor_bytes(in, 12); /* the offsets of its parent, its end and the next */
	procedure->kind = PROCEDURE_WHOLE;
	procedure->extent.size = cursor_le32(in);
	cursor_bytes(in, 12); /* the ends of its prologue and epilogue, and its type */
	procedure->extent.start = codeview_read_place(in);
	cursor_u8(in); /* flags */
}

static void read_thunk(struct cursor *in, struct pdb_procedure *procedure)
{
	cursor_bytes(in, 12);
	procedure->kind = PROCEDURE_THUNK;
	procedure->extent.start = codeview_read_place(in);
	procedure->extent.size = cursor_le16(in);
	cursor_u8(in); /* its kind */
}

/* Its own offset and its function's, then their sections. */
static void read_part(struct cursor *in, struct pdb_procedure *procedure)
{
	uint32_t offset = cursor_le32(in);
	uint32_t owner_offset = cursor_le32(in);

	procedure->kind = PROCEDURE_PART;
	procedure->extent.start = codeview_place(cursor_le16(in), offset);
	procedure->owner = codeview_place(cursor_le16(in), owner_offset);
}

/* False for a record of any other kind. Leaves the record's body at the name, if it has one. */
static bool read_procedure(struct codeview_record *record, struct pdb_procedure *procedure)
{
	struct cursor *in = &record->body;

	switch (record->kind) {
	case S_LPROC32:
	case S_GPROC32:
	case S_LPROC32_ID:
	case S_GPROC32_ID:
	case S_LPROC32_DPC:
	case S_LPROC32_DPC_ID:
		read_whole(in, procedure);
		return true;
	case S_THUNK32:
		read_thunk(in, procedure);
		return true;
	case S_SEPCODE:
		cursor_le64(in); /* the offsets of its parent and its end */
		procedure->extent.size = cursor_le32(in);
		cursor_le32(in); /* flags */
		read_part(in, procedure);
		return true;
	case S_TRAMPOLINE:
		cursor_le16(in); /* its kind */
		procedure->extent.size = cursor_le16(in);
		read_part(in, procedure);
		return true;
	default:
		return false;
	}
}

/* Each procedure's records are taken to last until the next one, so none is read for two. */
static void read_procedures(struct pdb_module *module, struct cursor *in)
{
	GArray *procedures = module->procedures;
	struct codeview_record record;

	cursor_bytes(in, MIN(cursor_left(in), SIGNATURE_SIZE));
	for (;;) {
		uint32_t offset = module->symbols_size - cursor_left(in);
		struct pdb_procedure procedure = { .extent.order = offset };

		if (procedures->len)
			g_array_index(procedures, struct pdb_procedure, procedures->len - 1)
				.records_end = offset;
		if (!codeview_next(in, &record))
			break;
		if (!read_procedure(&record, &procedure))
			continue;
		if (record.body.failed)
			cursor_fail(in);
		else if (procedure.extent.size)
			g_array_append_val(procedures, procedure);
	}
	g_array_sort(procedures, compare_extents);
}

static void clear_procedure(void *element)
{
	struct pdb_procedure *procedure = element;

	g_clear_pointer(&procedure->inline_ranges, g_array_unref);
}

void pdb_module_load(struct pdb_module *module)
{
	if (module->procedures)
		return;
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct cursor symbols = msf_read(module->stream, 0, module->symbols_size, spill);

	module->procedures = g_array_new(false, false, sizeof(struct pdb_procedure));
	g_array_set_clear_func(module->procedures, clear_procedure);
	read_procedures(module, &symbols);
	module->has_lost_procedures = symbols.failed;
	if (symbols.failed)
		symbol_file_warn(module->file, "some of its procedures are damaged");
	uint64_t lines_start = (uint64_t)module->symbols_size + module->old_lines_size;
	struct cursor lines = msf_read(module->stream, lines_start, module->lines_size, spill);

	module->lines = pdb_lines_read(&lines);
	if (lines.failed)
		symbol_file_warn(module->file, "some of its lines are damaged");
}

void pdb_module_clear(struct pdb_module *module)
{
	g_clear_pointer(&module->procedures, g_array_unref);
	g_clear_pointer(&module->lines, pdb_lines_free);
}

struct pdb_procedure *pdb_module_procedure_at(struct pdb_module *module, uint64_t place)
{
	size_t count = sorted_count_up_to(module->procedures, place);

	/* In assembly, and around exception handlers, one procedure can lie inside another. */
	for (size_t back = 1; back <= MIN(count, MOST_NESTED_PROCEDURES); back++) {
		struct pdb_procedure *procedure =
			&g_array_index(module->procedures, struct pdb_procedure, count - back);

		if (extent_holds(&procedure->extent, place))
			return procedure;
	}
	return NULL;
}

const char *pdb_module_procedure_name(struct pdb_module *module, struct pdb_procedure *procedure)
{
	if (procedure->kind == PROCEDURE_PART)
		return NULL;
	if (!procedure->name) {
		g_autoptr(GByteArray) spill = g_byte_array_new();
		struct codeview_record record =
			codeview_record_at(module->stream, procedure->extent.order, spill);
		struct pdb_procedure skipped;

		read_procedure(&record, &skipped);
		procedure->name = plain_name_keep(module->file->texts, cursor_string(&record.body),
						  NAMES_OF_WINDOWS);
	}
	return *procedure->name ? procedure->name : NULL;
}

GArray *pdb_module_inline_ranges(struct pdb_module *module, struct pdb_procedure *procedure)
{
	if (procedure->inline_ranges)
		return procedure->inline_ranges;
	g_autoptr(GByteArray) spill = g_byte_array_new();
	uint32_t start = procedure->extent.order;
	struct cursor records =
		msf_read(module->stream, start, procedure->records_end - start, spill);

	procedure->inline_ranges = inline_sites_read(&records, module->lines);
	if (records.failed)
		symbol_file_warn(module->file, "some of its inlined calls are damaged");
	return procedure->inline_ranges;
}
