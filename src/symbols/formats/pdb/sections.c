#include "symbols/formats/pdb/sections.h"

#include "symbols/formats/pdb/codeview.h"

enum {
	SECTION_HEADER_SIZE = 40,
	SECTION_HOLDS_CODE = 0x20000020, /* IMAGE_SCN_MEM_EXECUTE or IMAGE_SCN_CNT_CODE */
	MAP_ENTRY_SIZE = 20,
	MAP_IS_EXECUTABLE = 0x4,
	MAP_IS_ABSOLUTE = 0x200,
	OMAP_ENTRY_SIZE = 8,
	IMAGE_PAGE_SIZE = 0x1000,
};

struct pdb_sections {
	GArray *extents; /* in addresses; the order is the section's number */
	struct msf_stream omap;
};

static void read_headers(GArray *extents, struct msf_stream stream)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct cursor in = msf_read(stream, 0, stream.size, spill);

	for (uint32_t number = 1; number <= UINT16_MAX && cursor_left(&in); number++) {
		struct cursor header = cursor_slice(&in, SECTION_HEADER_SIZE);

		cursor_bytes(&header, 8); /* the name */
		uint32_t loaded_size = cursor_le32(&header);
		struct extent extent = { .start = cursor_le32(&header), .order = number };
		uint32_t stored_size = cursor_le32(&header);

		extent.size = loaded_size ?: stored_size;
		cursor_bytes(&header, 16);
		if (extent.size && (cursor_le32(&header) & SECTION_HOLDS_CODE))
			g_array_append_val(extents, extent);
	}
}

/* NGEN records only sizes. Its sections follow the image's header, each on the next free page. */
static void lay_out_section_map(GArray *extents, const struct dbi *dbi)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct cursor in = dbi_read_part(dbi, DBI_SECTION_MAP, spill);
	uint32_t count = cursor_le16(&in);
	uint64_t address = IMAGE_PAGE_SIZE;

	cursor_le16(&in);
	for (uint32_t number = 1; number <= count; number++) {
		struct cursor entry = cursor_slice(&in, MAP_ENTRY_SIZE);
		uint16_t flags = cursor_le16(&entry);

		cursor_bytes(&entry, 14);
		struct extent extent = { address, cursor_le32(&entry), number };

		if (!extent.size || (flags & MAP_IS_ABSOLUTE))
			continue;
		if (flags & MAP_IS_EXECUTABLE)
			g_array_append_val(extents, extent);
		address += extent.size;
		address += -address % IMAGE_PAGE_SIZE;
	}
}

struct error *pdb_sections_read(const struct dbi *dbi, struct pdb_sections **out)
{
	AUTO(pdb_sections) *sections = g_new0(struct pdb_sections, 1);
	struct msf_stream original = dbi_debug_stream(dbi, DBI_ORIGINAL_SECTIONS);
	struct msf_stream final = dbi_debug_stream(dbi, DBI_SECTIONS);

	sections->extents = g_array_new(false, false, sizeof(struct extent));
	sections->omap = dbi_debug_stream(dbi, DBI_OMAP_TO_SOURCE);
	if (!sections->omap.size != !original.size)
		return error_new(ERROR_FAILED,
				 "the module was rearranged after linking, but the PDB lacks %s",
				 original.size ? "its OMAP" : "the original sections");
	if (original.size || final.size)
		read_headers(sections->extents, original.size ? original : final);
	else
		lay_out_section_map(sections->extents, dbi);
	g_array_sort(sections->extents, compare_extents);
	*out = take(sections);
	return NULL;
}

void pdb_sections_free(struct pdb_sections *sections)
{
	g_array_unref(sections->extents);
	g_free(sections);
}

/*
 * Optimisers that move code after linking leave an OMAP: in order, the start of each stretch and
 * where it came from, which is 0 for code of their own. Returns 0 for that.
 */
static uint64_t original_address(struct msf_stream omap, uint64_t address)
{
	uint64_t low = 0;
	uint64_t high = omap.size / OMAP_ENTRY_SIZE;
	uint64_t original = 0;

	while (low < high) {
		uint64_t middle = (low + high) / 2;
		uint64_t entry = msf_read_number(omap, middle * OMAP_ENTRY_SIZE, OMAP_ENTRY_SIZE);
		uint32_t start = entry;
		uint32_t source = entry >> 32;

		if (start <= address) {
			original = source ? source + (address - start) : 0;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return original;
}

bool pdb_sections_place(const struct pdb_sections *sections, uint64_t address, uint64_t *place)
{
	if (address > UINT32_MAX)
		return false;
	if (sections->omap.size)
		address = original_address(sections->omap, address);
	const struct extent *section = address ? extent_find(sections->extents, address) : NULL;

	if (section)
		*place = codeview_place(section->order, address - section->start);
	return section != NULL;
}
