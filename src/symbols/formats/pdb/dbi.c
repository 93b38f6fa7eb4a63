#include "symbols/formats/pdb/dbi.h"

enum {
	DBI_STREAM = 3,
	HEADER_SIZE = 64,
	MACHINE_X86 = 0x14c,
};

static void read_part_sizes(struct cursor *in, struct dbi *dbi)
{
	uint32_t sizes[DBI_PARTS];

	for (size_t part = DBI_MODULES; part <= DBI_TYPE_SERVERS; part++)
		sizes[part] = cursor_le32(in);
	cursor_le32(in); /* MFC's type server */
	sizes[DBI_DEBUG_STREAMS] = cursor_le32(in);
	sizes[DBI_EDITS] = cursor_le32(in);
	dbi->part_starts[0] = HEADER_SIZE;
	for (size_t part = 0; part < DBI_PARTS; part++)
		dbi->part_starts[part + 1] = dbi->part_starts[part] + sizes[part];
}

struct error *dbi_open(const struct msf *msf, struct dbi *dbi)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();

	dbi->stream = msf_stream(msf, DBI_STREAM);
	if (!dbi->stream.size)
		return error_new(
			ERROR_FAILED,
			"the PDB describes no code: it may be a compiler's, not the linker's");
	struct cursor in = msf_read(dbi->stream, 0, HEADER_SIZE, spill);
	uint32_t signature = cursor_le32(&in);

	cursor_le32(&in); /* the version */
	dbi->age = cursor_le32(&in);
	cursor_le32(&in); /* the stream of globals, and the linker's version */
	dbi->publics = msf_stream(msf, cursor_le16(&in));
	cursor_le16(&in);
	dbi->symbols = msf_stream(msf, cursor_le16(&in));
	cursor_le16(&in);
	read_part_sizes(&in, dbi);
	cursor_le16(&in); /* flags */
	dbi->is_x86 = cursor_le16(&in) == MACHINE_X86;
	if (signature != UINT32_MAX || dbi->part_starts[DBI_PARTS] > dbi->stream.size)
		return error_new(ERROR_FAILED, "the PDB's DBI stream is damaged");
	return NULL;
}

struct cursor dbi_read_part(const struct dbi *dbi, enum dbi_part part, GByteArray *spill)
{
	uint64_t start = dbi->part_starts[part];

	return msf_read(dbi->stream, start, dbi->part_starts[part + 1] - start, spill);
}

struct msf_stream dbi_debug_stream(const struct dbi *dbi, enum dbi_debug_stream which)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct cursor in = dbi_read_part(dbi, DBI_DEBUG_STREAMS, spill);

	cursor_bytes(&in, which * sizeof(uint16_t));
	/* Stream 0 is the old directory, so here it too means none. */
	return msf_stream(dbi->stream.msf, cursor_le16(&in) ?: UINT16_MAX);
}
