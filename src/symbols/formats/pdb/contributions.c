#include "symbols/formats/pdb/contributions.h"

#define CONTRIBUTIONS_V60 (0xeffe0000 + 19970605)
#define CONTRIBUTIONS_V2 (0xeffe0000 + 20140516)

enum {
	CONTRIBUTION_SIZE = 28,
	CONTRIBUTION_V2_SIZE = 32,
	STREAM_COUNT = UINT16_MAX + 1, /* and contributions number their modules in 16 bits too */
};

struct pdb_contributions {
	GArray *modules;
	GArray *extents; /* the order is the module's index */
};

static bool read_modules(GArray *modules, struct symbol_file *file, const struct dbi *dbi)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	g_autofree bool *is_taken = g_new0(bool, STREAM_COUNT);
	struct cursor in = dbi_read_part(dbi, DBI_MODULES, spill);

	for (size_t size = cursor_left(&in); cursor_left(&in) && modules->len < STREAM_COUNT;) {
		struct pdb_module module = { .file = file };

		cursor_bytes(&in,
			     4 + CONTRIBUTION_SIZE + 2); /* its first contribution, and flags */
		uint16_t stream = cursor_le16(&in);

		module.symbols_size = cursor_le32(&in);
		module.old_lines_size = cursor_le32(&in);
		module.lines_size = cursor_le32(&in);
		cursor_bytes(&in, 16);
		cursor_string(&in); /* the object's name */
		cursor_string(&in); /* its library's */
		codeview_align(&in, size - cursor_left(&in));
		module.stream = msf_stream(dbi->stream.msf, stream);
		if (!module.stream.size) /* it was stripped, whatever the sizes still say */
			module = (struct pdb_module){ .file = file };
		else if (is_taken[stream]) /* loading it twice would let memory outgrow the file */
			cursor_fail(&in);
		is_taken[stream] = true;
		g_array_append_val(modules, module);
	}
	return !in.failed;
}

static bool read_extents(GArray *extents, const struct dbi *dbi)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct cursor in = dbi_read_part(dbi, DBI_CONTRIBUTIONS, spill);
	uint32_t version = cursor_left(&in) ? cursor_le32(&in) : CONTRIBUTIONS_V60;
	size_t entry_size = version == CONTRIBUTIONS_V2 ? CONTRIBUTION_V2_SIZE : CONTRIBUTION_SIZE;

	if (version != CONTRIBUTIONS_V60 && version != CONTRIBUTIONS_V2)
		return false;
	while (cursor_left(&in)) {
		struct cursor entry = cursor_slice(&in, entry_size);
		uint16_t section = cursor_le32(&entry); /* and padding */
		struct extent extent = { .start = codeview_place(section, cursor_le32(&entry)) };

		extent.size = cursor_le32(&entry);
		cursor_le32(&entry); /* flags */
		extent.order = cursor_le16(&entry);
		if (extent.size)
			g_array_append_val(extents, extent);
	}
	return !in.failed;
}

/* Tools other than linkers may list no contributions. Then the procedures serve as them. */
static void derive_extents(struct pdb_contributions *contributions)
{
	for (uint32_t index = 0; index < contributions->modules->len; index++) {
		struct pdb_module *module =
			&g_array_index(contributions->modules, struct pdb_module, index);

		pdb_module_load(module);
		for (size_t i = 0; i < module->procedures->len; i++) {
			struct extent extent =
				g_array_index(module->procedures, struct pdb_procedure, i).extent;

			extent.order = index;
			g_array_append_val(contributions->extents, extent);
		}
	}
}

struct error *pdb_contributions_read(struct symbol_file *file, const struct dbi *dbi,
				     struct pdb_contributions **out)
{
	AUTO(pdb_contributions) *contributions = g_new0(struct pdb_contributions, 1);

	contributions->modules = g_array_new(false, false, sizeof(struct pdb_module));
	contributions->extents = g_array_new(false, false, sizeof(struct extent));
	g_array_set_clear_func(contributions->modules, (GDestroyNotify)pdb_module_clear);
	if (!read_modules(contributions->modules, file, dbi))
		return error_new(ERROR_FAILED, "the PDB's list of modules is damaged");
	if (!read_extents(contributions->extents, dbi))
		return error_new(ERROR_FAILED, "the PDB's list of contributions is damaged");
	if (!contributions->extents->len)
		derive_extents(contributions);
	g_array_sort(contributions->extents, compare_extents);
	*out = take(contributions);
	return NULL;
}

void pdb_contributions_free(struct pdb_contributions *contributions)
{
	g_array_unref(contributions->modules);
	g_array_unref(contributions->extents);
	g_free(contributions);
}

struct pdb_stretch pdb_contributions_find(struct pdb_contributions *contributions, uint64_t place)
{
	const struct extent *extent = sorted_floor(contributions->extents, place);
	struct pdb_stretch stretch = { .start = codeview_place(place >> 32, 0) };

	if (!extent || extent->start < stretch.start)
		return stretch;
	if (!extent_holds(extent, place))
		return (struct pdb_stretch){ .start = extent->start + extent->size };
	stretch.start = extent->start;
	if (extent->order < contributions->modules->len) {
		stretch.module =
			&g_array_index(contributions->modules, struct pdb_module, extent->order);
		pdb_module_load(stretch.module);
	}
	return stretch;
}
