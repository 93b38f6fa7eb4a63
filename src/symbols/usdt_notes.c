#include "symbols/usdt_notes.h"

#include "base/files.h"

#define NOTES_SECTION ".note.stapsdt"
#define NOTE_OWNER "stapsdt"

enum {
	NOTE_TYPE = 3,
	MOST_NOTE_BYTES = 4 << 20,
	NOP_INSTRUCTION = 0x90,
	LONG_NOP_PREFIX = 0x0f,
};

static uint64_t padded(uint32_t size)
{
	return ((uint64_t)size + 3) & ~UINT64_C(3);
}

/* A breakpoint anywhere but on the probe's own instruction could break the program. */
static bool is_nop(const struct elf_file *file, uint64_t address)
{
	g_autoptr(GBytes) code = elf_file_read(file, address, 1);
	struct cursor in = code ? cursor_over_bytes(code) : (struct cursor){ 0 };
	uint8_t first = cursor_u8(&in);

	return first == NOP_INSTRUCTION || first == LONG_NOP_PREFIX;
}

static void read_note(const struct elf_file *file, struct cursor in, uint64_t base, GArray *probes)
{
	uint64_t address = cursor_le64(&in);
	/* A prelinker moves the file, and leaves the notes as they were. */
	uint64_t noted_base = cursor_le64(&in);
	uint64_t shift = base ? base - noted_base : 0;
	uint64_t semaphore = cursor_le64(&in);
	struct usdt_probe probe = { .offset = elf_file_offset_of(file, address + shift) };

	probe.provider = cursor_string(&in);
	probe.name = cursor_string(&in);
	probe.arguments = cursor_string(&in);
	probe.semaphore = semaphore ? elf_file_offset_of(file, semaphore + shift) : 0;
	if (!in.failed && probe.offset && is_nop(file, address + shift))
		g_array_append_val(probes, probe);
}

GArray *usdt_notes_read(const struct elf_file *file)
{
	GArray *probes = g_array_new(false, false, sizeof(struct usdt_probe));
	g_autoptr(GBytes) notes =
		elf_file_section_bytes(file, NOTES_SECTION, MOST_NOTE_BYTES, NULL);
	GElf_Shdr base;

	if (!notes || gelf_getclass(elf_file_handle(file)) != ELFCLASS64)
		return probes;
	if (!elf_file_section(file, ".stapsdt.base", &base))
		base.sh_addr = 0;
	for (struct cursor in = cursor_over_bytes(notes); cursor_left(&in);) {
		uint32_t owner_size = cursor_le32(&in);
		uint32_t size = cursor_le32(&in);
		uint32_t type = cursor_le32(&in);
		struct cursor owner = cursor_slice(&in, padded(owner_size));
		struct cursor note = cursor_slice(&in, padded(size));

		if (type == NOTE_TYPE && g_str_equal(cursor_string(&owner), NOTE_OWNER))
			read_note(file, note, base.sh_addr, probes);
	}
	return probes;
}

void usdt_notes_search_system(usdt_file_handler *handle, void *context)
{
	static const char *const folders[] = { "/usr/bin",	 "/usr/sbin",
					       "/usr/lib64",	 "/usr/local/bin",
					       "/usr/local/lib", "/usr/lib/x86_64-linux-gnu" };

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autoptr(GDir) listing = g_dir_open(folders[i], 0, NULL);

		for (const char *name; listing && (name = g_dir_read_name(listing));) {
			g_autofree char *path = g_build_filename(folders[i], name, NULL);
			AUTO(elf_file) *file =
				g_file_test(path, G_FILE_TEST_IS_SYMLINK)
					? NULL
					: elf_file_open(file_open_regular(path), ELF_ACCESS_COPY);

			if (file && elf_file_section(file, NOTES_SECTION, &(GElf_Shdr){ 0 }))
				handle(context, path, file);
		}
	}
}
