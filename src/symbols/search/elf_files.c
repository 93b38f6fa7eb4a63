#include "symbols/search/elf_files.h"

#include <errno.h>

#include "base/files.h"
#include "base/text.h"
#include "symbols/debug_file.h"

struct look {
	const struct module_identity *identity;
	struct wanted_module *module; /* may be NULL */
	struct elf_files files;
};

void elf_files_clear(struct elf_files *files)
{
	g_clear_pointer(&files->binary, elf_file_free);
	g_clear_pointer(&files->debug, elf_file_free);
}

bool elf_files_have_lines(const struct elf_files *files)
{
	return (files->debug && elf_has_dwarf(files->debug)) ||
	       (files->binary && elf_has_dwarf(files->binary));
}

static void note(struct look *look, const char *place, const char *outcome)
{
	if (look->module)
		wanted_note(look->module, place, outcome);
}

static void note_right_build(struct look *look, const char *place, const struct elf_file *file)
{
	if (look->module && elf_has_symbols(file))
		wanted_settle(look->module, place, NULL);
	else
		note(look, place, "the right build, but stripped");
}

static bool is_build(const struct elf_file *file, const struct module_identity *identity)
{
	if (*identity->build_id)
		return !g_strcmp0(elf_file_build_id(file), identity->build_id);
	g_autofree char *hash = *identity->sha256 ? elf_file_hash(file) : NULL;

	return !g_strcmp0(hash, identity->sha256);
}

static void find_linked_debug_file(struct look *look, const char *binary_path)
{
	look->files.debug = debug_file_find(look->files.binary, binary_path, -1);
	if (!look->files.debug)
		return;
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", elf_file_fd(look->files.debug));
	g_autofree char *path = g_file_read_link(link, NULL);

	note_right_build(look, path ?: link, look->files.debug);
}

/* False if there is no such file. */
static bool try_file(struct look *look, const char *path)
{
	struct elf_files *files = &look->files;

	if (files->binary && (files->debug || elf_has_dwarf(files->binary)))
		return true;
	int fd = file_open_regular(path);

	if (fd < 0 && errno != EACCES)
		return false;
	AUTO(elf_file) *file = elf_file_open(fd, ELF_ACCESS_MAP);

	if (!file) {
		note(look, path, fd < 0 ? g_strerror(EACCES) : "not an ELF file");
	} else if (!is_build(file, look->identity)) {
		g_autofree char *outcome = g_strconcat("wrong build: its id is ",
						       elf_file_build_id(file) ?: "missing", NULL);

		note(look, path,
		     *look->identity->build_id ? outcome : "wrong build, by its SHA-256");
	} else if (!files->binary && elf_has_code(file)) {
		files->binary = take(file);
		if (!files->debug) {
			note_right_build(look, path, files->binary);
			find_linked_debug_file(look, path);
		}
	} else if (!files->debug && elf_has_symbols(file)) {
		note_right_build(look, path, file);
		files->debug = take(file);
	}
	return true;
}

/* The identity comes from a trace, so neither part of it may lead out of `folder`. */
static bool try_folder(struct look *look, const char *folder)
{
	const char *id = look->identity->build_id;
	bool has_id = strlen(id) > 2 && !id[strspn(id, "0123456789abcdef")];
	g_autofree char *binary =
		g_strdup_printf("%s/%s", folder, text_base_name(look->identity->path));
	g_autofree char *debug = g_strconcat(binary, ".debug", NULL);
	g_autofree char *by_id = has_id ? debug_file_path(folder, id) : NULL;
	bool has_any = try_file(look, binary);

	has_any |= try_file(look, debug);
	return (by_id && try_file(look, by_id)) || has_any;
}

struct elf_files elf_files_find(const struct module_identity *identity,
				const struct symbol_path *path, struct wanted_module *module)
{
	struct look look = { identity, module };

	/* A folder that has nothing is noted when it is searched as a store. */
	for (unsigned i = 0; i < path->places->len; i++) {
		const struct place *place = path->places->pdata[i];

		if (place->kind == PLACE_FOLDER)
			try_folder(&look, place->address);
	}
	if (!try_file(&look, identity->path))
		note(&look, identity->path, NOT_FOUND);
	if (!try_folder(&look, DEBUG_FOLDER))
		note(&look, DEBUG_FOLDER, NOT_FOUND);
	return look.files;
}
