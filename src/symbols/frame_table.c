#include "symbols/frame_table.h"

#include <dwarf.h>

#include "base/sorted.h"

enum {
	MOST_SECTION_BYTES = 64 << 20,
	LONGEST_AUGMENTATION = 16,
};

struct indexed_entry {
	uint64_t start;
	uint32_t size;
	uint32_t offset; /* in the section */
};

struct section {
	bool is_eh_frame;
	GBytes *bytes;
	struct cursor all;
	uint64_t address;
	GArray *index; /* of struct indexed_entry, by start; NULL until loaded */
};

struct frame_table {
	const struct elf_file *file;
	struct section sections[2];
};

/* How the entries under one common entry are encoded. */
struct encoding {
	uint8_t address;
	bool has_augmentation;
};

static uint64_t read_encoded(const struct section *section, struct cursor *in, uint8_t encoding)
{
	bool is_relative = (encoding & 0x70) == DW_EH_PE_pcrel;
	uint64_t base = is_relative ? section->address + (uint64_t)(in->at - section->all.at) : 0;

	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + cursor_le64(in);
	case DW_EH_PE_udata4:
		return base + cursor_le32(in);
	case DW_EH_PE_sdata4:
		return base + (uint64_t)(int32_t)cursor_le32(in);
	case DW_EH_PE_udata2:
		return base + cursor_le16(in);
	case DW_EH_PE_sdata2:
		return base + (uint64_t)(int16_t)cursor_le16(in);
	case DW_EH_PE_uleb128:
		return base + cursor_uleb(in);
	case DW_EH_PE_sleb128:
		return base + (uint64_t)cursor_sleb(in);
	default:
		cursor_fail(in);
		return 0;
	}
}

/* The record at `offset`, after its length. No real table needs DWARF's 64-bit lengths. */
static struct cursor record_at(const struct section *section, uint64_t offset)
{
	struct cursor in = section->all;

	cursor_bytes(&in, offset);
	return cursor_slice(&in, cursor_le32(&in));
}

static uint32_t common_entry_tag(const struct section *section)
{
	return section->is_eh_frame ? 0 : UINT32_MAX;
}

static bool read_augmentation(const struct section *section, const char *letters,
			      struct cursor data, struct frame_entry *entry,
			      struct encoding *encoding)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			encoding->address = cursor_u8(&data);
		else if (*letters == 'P')
			read_encoded(section, &data, cursor_u8(&data));
		else if (*letters == 'L')
			cursor_u8(&data);
		else if (*letters == 'S')
			entry->is_signal_frame = true;
	}
	return !data.failed;
}

static bool read_common_entry(const struct section *section, uint64_t offset,
			      struct frame_entry *entry, struct encoding *encoding)
{
	struct cursor in = record_at(section, offset);
	uint32_t tag = cursor_le32(&in);
	uint8_t version = cursor_u8(&in);
	struct cursor name = cursor_over(in.at, MIN(cursor_left(&in), LONGEST_AUGMENTATION));
	const char *letters = cursor_string(&name);

	if (name.failed || tag != common_entry_tag(section) || (*letters && *letters != 'z'))
		return false;
	cursor_bytes(&in, strlen(letters) + 1);
	if (version >= 4)
		cursor_bytes(&in, 2); /* the sizes of an address and of a segment */
	entry->code_alignment = cursor_uleb(&in);
	entry->data_alignment = cursor_sleb(&in);
	entry->return_column = version == 1 ? cursor_u8(&in) : cursor_uleb(&in);
	entry->is_signal_frame = false;
	*encoding = (struct encoding){ .address = DW_EH_PE_absptr, .has_augmentation = *letters };
	if (*letters && !read_augmentation(section, letters + 1,
					   cursor_slice(&in, cursor_uleb(&in)), entry, encoding))
		return false;
	entry->common_program = in;
	return !in.failed;
}

static bool read_entry(const struct section *section, uint64_t offset, struct frame_entry *entry)
{
	struct cursor in = record_at(section, offset);
	uint32_t pointer = cursor_le32(&in);
	uint64_t common_offset = section->is_eh_frame ? offset + 4 - pointer : pointer;
	struct encoding encoding;

	if (pointer == common_entry_tag(section) ||
	    !read_common_entry(section, common_offset, entry, &encoding))
		return false;
	entry->start = read_encoded(section, &in, encoding.address);
	entry->end = entry->start + read_encoded(section, &in, encoding.address & 0x0f);
	if (encoding.has_augmentation)
		cursor_bytes(&in, cursor_uleb(&in));
	entry->program = in;
	return !in.failed;
}

static void index_entries(struct section *section)
{
	for (uint32_t offset = 0;;) {
		struct cursor record = record_at(section, offset);
		struct frame_entry entry;

		if (!cursor_left(&record))
			break;
		/* A linker leaves the entries of discarded functions at address 0. */
		if (read_entry(section, offset, &entry) && entry.start && entry.end > entry.start) {
			struct indexed_entry indexed = {
				.start = entry.start,
				.size = (uint32_t)MIN(entry.end - entry.start, UINT32_MAX),
				.offset = offset,
			};

			g_array_append_val(section->index, indexed);
		}
		offset += 4 + cursor_left(&record);
	}
	g_array_sort(section->index, compare_by_start);
}

/* Without section headers, .eh_frame_hdr is the only way to .eh_frame. */
static GBytes *read_by_segment(const struct elf_file *file, uint64_t *address)
{
	struct section header = { .address = elf_file_segment_address(file, PT_GNU_EH_FRAME) };
	g_autoptr(GBytes) bytes = header.address ? elf_file_read(file, header.address, 16) : NULL;

	if (!bytes)
		return NULL;
	struct cursor in = header.all = cursor_over_bytes(bytes);
	uint8_t encoding = (uint8_t)(cursor_le32(&in) >> 8);

	*address = read_encoded(&header, &in, encoding);
	return in.failed ? NULL : elf_file_read(file, *address, MOST_SECTION_BYTES);
}

static void load_section(const struct elf_file *file, struct section *section)
{
	section->index = g_array_new(false, false, sizeof(struct indexed_entry));
	if (elf_file_has_changed(file))
		return;
	section->bytes =
		elf_file_section_bytes(file, section->is_eh_frame ? ".eh_frame" : ".debug_frame",
				       MOST_SECTION_BYTES, &section->address);
	if (!section->bytes && section->is_eh_frame)
		section->bytes = read_by_segment(file, &section->address);
	if (section->bytes) {
		section->all = cursor_over_bytes(section->bytes);
		index_entries(section);
	}
}

struct frame_table *frame_table_new(const struct elf_file *file)
{
	struct frame_table *table = g_new0(struct frame_table, 1);

	table->file = file;
	table->sections[0].is_eh_frame = true;
	return table;
}

void frame_table_free(struct frame_table *table)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->sections); i++) {
		g_clear_pointer(&table->sections[i].bytes, g_bytes_unref);
		g_clear_pointer(&table->sections[i].index, g_array_unref);
	}
	g_free(table);
}

bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *entry)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->sections); i++) {
		struct section *section = &table->sections[i];

		if (!section->index)
			load_section(table->file, section);
		const struct indexed_entry *found = sorted_floor(section->index, address);

		if (found && address - found->start < found->size)
			return read_entry(section, found->offset, entry);
	}
	return false;
}
