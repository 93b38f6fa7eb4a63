#include "symbols/search.h"

#include <zlib.h>

#include "base/files.h"
#include "base/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"

struct debug_link {
	const char *name;
	uint32_t checksum;
};

static char *build_id_path(const char *folder, const char *build_id)
{
	return g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2);
}

static bool has_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	return elf_file_section(file, name, &header) != NULL;
}

static bool has_dwarf(const struct elf_file *file)
{
	return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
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

	if (!has_dwarf(candidate) && !has_section(candidate, ".symtab"))
		return false;
	if (elf_file_build_id(binary))
		return !g_strcmp0(elf_file_build_id(candidate), elf_file_build_id(binary));
	const char *bytes = elf_rawfile(elf_file_handle(candidate), &size);

	return bytes && crc32_z(0, (const uint8_t *)bytes, size) == link.checksum;
}

/* The places are those where GDB looks. */
struct elf_file *search_debug_file(const struct elf_file *binary, const char *path, int root)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = g_path_get_dirname(path);
	struct debug_link link = read_debug_link(binary);

	if (has_dwarf(binary))
		return NULL;
	if (elf_file_build_id(binary))
		g_ptr_array_add(places, build_id_path(DEBUG_FOLDER, elf_file_build_id(binary)));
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

static bool is_build(const struct elf_file *file, const struct module_identity *module)
{
	if (*module->build_id)
		return !g_strcmp0(elf_file_build_id(file), module->build_id);
	g_autofree char *hash = *module->sha256 ? elf_file_hash(file) : NULL;

	return !g_strcmp0(hash, module->sha256);
}

/* The identity comes from a trace, so neither part of it may lead out of `folder`. */
static void add_places_in(GPtrArray *places, const char *folder,
			  const struct module_identity *module)
{
	const char *name = text_base_name(module->path);
	size_t id_length = strlen(module->build_id);

	g_ptr_array_add(places, g_strdup_printf("%s/%s", folder, name));
	g_ptr_array_add(places, g_strdup_printf("%s/%s.debug", folder, name));
	if (id_length > 2 && strspn(module->build_id, "0123456789abcdef") == id_length)
		g_ptr_array_add(places, build_id_path(folder, module->build_id));
}

struct symbolizer *search_module(const struct module_identity *module, char *const *folders)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
	struct elf_file *binary = NULL;
	struct elf_file *debug = NULL;

	for (; folders && *folders; folders++)
		add_places_in(places, *folders, module);
	g_ptr_array_add(places, g_strdup(module->path));
	add_places_in(places, DEBUG_FOLDER, module);
	for (unsigned i = 0; i < places->len && !(binary && debug); i++) {
		const char *place = places->pdata[i];
		AUTO(elf_file) *file = elf_file_open(file_open_regular(place), ELF_ACCESS_MAP);

		if (!file || !is_build(file, module))
			continue;
		if (!binary && has_section(file, ".text")) {
			binary = take(file);
			debug = debug ?: search_debug_file(binary, place, -1);
		} else if (!debug && (has_dwarf(file) || has_section(file, ".symtab"))) {
			debug = take(file);
		}
	}
	return binary || debug ? symbolizer_new(binary, debug, SYMBOLS_WITH_LINES) : NULL;
}
