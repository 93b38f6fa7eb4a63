#include "symbols/search/archive.h"

#include "base/files.h"
#include "base/text.h"
#include "base/unpacker.h"

struct symbol_archive {
	char *path;
	GBytes *bytes;
	GHashTable *names; /* of its members, in lower case */
};

static struct unpacker *unpack(GBytes *bytes)
{
	struct unpacker *unpacker = NULL;

	error_free(unpacker_open(bytes, &unpacker)); /* the trace itself has come out of it */
	return unpacker;
}

struct symbol_archive *symbol_archive_open(const char *path)
{
	g_autoptr(GBytes) bytes = NULL;
	AUTO(error) *unread = file_map_path(path, &bytes);
	AUTO(unpacker) *unpacker = unread ? NULL : unpack(bytes);

	if (!unpacker)
		return NULL;
	struct symbol_archive *archive = g_new(struct symbol_archive, 1);

	*archive = (struct symbol_archive){ g_strdup(path), take(bytes),
					    g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								  NULL) };
	for (const char *name; (name = unpacker_next(unpacker));)
		g_hash_table_add(archive->names, g_ascii_strdown(name, -1));
	return archive;
}

void symbol_archive_free(struct symbol_archive *archive)
{
	g_free(archive->path);
	g_bytes_unref(archive->bytes);
	g_hash_table_unref(archive->names);
	g_free(archive);
}

/* Several may have the name, as the 32-bit and the 64-bit build of one library do. */
static struct candidate *try_members(const struct symbol_archive *archive,
				     struct wanted_module *module, const char *file)
{
	AUTO(unpacker) *unpacker = unpack(archive->bytes);
	struct candidate *found = NULL;

	for (const char *name; unpacker && !found && (name = unpacker_next(unpacker));) {
		if (!text_equal_nocase(name, file))
			continue;
		g_autofree char *place = g_strdup_printf("%s in %s", name, archive->path);
		g_autoptr(GBytes) bytes = NULL;
		struct error *damage = unpacker_read(unpacker, &bytes);

		wanted_settle(module, place,
			      damage ?: candidate_check_bytes(module, bytes, &found));
	}
	return found;
}

struct candidate *symbol_archive_search(const struct symbol_archive *archive,
					struct wanted_module *module)
{
	unsigned attempts = module->attempts->len;
	struct candidate *found = NULL;

	for (unsigned i = 0; i < module->entry_count && !found; i++) {
		g_autofree char *file = g_ascii_strdown(module->entries[i].file, -1);

		if (module->entries[i].kind != ENTRY_POINTER &&
		    g_hash_table_contains(archive->names, file))
			found = try_members(archive, module, file);
	}
	if (module->attempts->len == attempts)
		wanted_note(module, archive->path, NOT_FOUND);
	return found;
}
