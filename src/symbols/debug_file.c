#include "symbols/debug_file.h"

#include <zlib.h>

#include "base/files.h"
#include "base/text.h"

struct debug_link {
	const char *name;
	uint32_t checksum;
};

char *debug_file_path(const char *folder, const char *build_id)
{
	return g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2);
}

static bool has_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	return elf_file_section(file, name, &header) != NULL;
}

bool elf_has_dwarf(const struct elf_file *file)
{
	return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
}

bool elf_has_symbols(const struct elf_file *file)
{
	return elf_has_dwarf(file) || has_section(file, ".symtab");
}

bool elf_has_code(const struct elf_file *file)
{
	return has_section(file, ".text");
}

static struct debug_link read_debug_link(const struct elf_file *binary)
{
	g_autoptr(GBytes) bytes = elf_file_section_bytes(binary, ".gnu_debuglink", PATH_MAX, NULL);

	if (!bytes)
		return (struct debug_link){ 0 };
	struct cursor in = cursor_over_bytes(bytes);
	const char *name = cursor_string(&in);

	cursor_bytes(&in, -(g_bytes_get_size(bytes) - cursor_left(&in)) & 3);
	uint32_t checksum = cursor_le32(&in);

	return (struct debug_link){ in.failed ? NULL : text_base_name(name), checksum };
}

static bool is_debug_file_of(const struct elf_file *candidate, const struct elf_file *binary,
			     struct debug_link link)
{
	size_t size;

	if (!elf_has_symbols(candidate))
		return false;
	if (elf_file_build_id(binary))
		return !g_strcmp0(elf_file_build_id(candidate), elf_file_build_id(binary));
	const char *bytes = elf_rawfile(elf_file_handle(candidate), &size);

	return bytes && crc32_z(0, (const uint8_t *)bytes, size) == link.checksum;
}

/* The places are those where GDB looks. */
struct elf_file *debug_file_find(const struct elf_file *binary, const char *path, int root)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = g_path_get_dirname(path);
	struct debug_link link = read_debug_link(binary);

	if (elf_has_dwarf(binary))
		return NULL;
	if (elf_file_build_id(binary))
		g_ptr_array_add(places, debug_file_path(DEBUG_FOLDER, elf_file_build_id(binary)));
	if (link.name) {
		g_ptr_array_add(places, g_build_filename(folder, link.name, NULL));
		g_ptr_array_add(places, g_build_filename(folder, ".debug", link.name, NULL));
		g_ptr_array_add(places, g_build_filename(DEBUG_FOLDER, folder, link.name, NULL));
	}
	g_ptr_array_add(places, g_strconcat(path, ".debug", NULL));
	for (unsigned i = 0, count = places->len; root >= 0 && i < count; i++)
		g_ptr_array_add(places, g_strdup_printf("/proc/self/fd/%d/%s", root,
							(char *)places->pdata[i]));
	for (unsigned i = 0; i < places->len; i++) {
		AUTO(elf_file) *candidate =
			elf_file_open(file_open_regular(places->pdata[i]), ELF_ACCESS_MAP);

		if (candidate && is_debug_file_of(candidate, binary, link))
			return take(candidate);
	}
	return NULL;
}
