#include "symbols/search/folders.h"

#include <errno.h>

#include "base/files.h"
#include "base/text.h"
#include "symbols/search/path.h"

struct listing {
	GHashTable *names; /* from a name in any case to an array of the spellings that are there */
	int error_number;  /* if it could not be listed */
};

struct folders {
	GHashTable *listings; /* by path */
};

/* One module's search of one folder. */
struct look {
	struct folders *folders;
	struct wanted_module *module;
	const struct store_entry *entry;
	struct candidate *found;
	bool has_other_builds;
};

static guint hash_nocase(const void *text)
{
	guint hash = 0;

	for (const char *at = text; *at; at++)
		hash = hash * 33 + (guchar)g_ascii_tolower(*at);
	return hash;
}

static gboolean equal_nocase(const void *a, const void *b)
{
	return text_equal_nocase(a, b);
}

static void listing_free(void *listing)
{
	g_hash_table_unref(((struct listing *)listing)->names);
	g_free(listing);
}

static struct listing *listing_read(const char *folder)
{
	struct listing *listing = g_new(struct listing, 1);
	g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);

	listing->error_number = directory ? 0 : errno;
	listing->names = g_hash_table_new_full(hash_nocase, equal_nocase, NULL,
					       (GDestroyNotify)g_ptr_array_unref);
	for (const char *name; directory && (name = g_dir_read_name(directory));) {
		GPtrArray *spellings = g_hash_table_lookup(listing->names, name);
		char *copy = g_strdup(name);

		if (!spellings) {
			spellings = g_ptr_array_new_null_terminated(1, g_free, true);
			g_hash_table_insert(listing->names, copy, spellings);
		}
		g_ptr_array_add(spellings, copy);
	}
	return listing;
}

static const struct listing *listing_of(struct folders *folders, const char *folder)
{
	struct listing *listing = g_hash_table_lookup(folders->listings, folder);

	if (!listing) {
		listing = listing_read(folder);
		g_hash_table_insert(folders->listings, g_strdup(folder), listing);
	}
	return listing;
}

/* Ending with NULL. */
static char *const *spellings_in(struct folders *folders, const char *folder, const char *name)
{
	static char *const none[] = { NULL };
	const GPtrArray *spellings = g_hash_table_lookup(listing_of(folders, folder)->names, name);

	return spellings ? (char *const *)spellings->pdata : none;
}

struct folders *folders_new(void)
{
	struct folders *folders = g_new(struct folders, 1);

	folders->listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, listing_free);
	return folders;
}

void folders_free(struct folders *folders)
{
	g_hash_table_unref(folders->listings);
	g_free(folders);
}

static struct error *check_path(struct look *look, const char *path)
{
	AUTO_FD fd = file_open_regular(path);

	if (fd < 0)
		return error_from_errno("cannot open it");
	return candidate_check_file(look->module, fd, &look->found);
}

static struct error *read_target(const char *pointer, char **out)
{
	AUTO_FD fd = file_open_regular(pointer);
	g_autofree char *folder = g_path_get_dirname(pointer);
	g_autofree char *target = NULL;

	if (fd < 0)
		return error_from_errno("cannot open it");
	TRY(pointer_read(fd, &target));
	if (is_windows_path(target) || is_http_url(target))
		return error_new(ERROR_FAILED, "it points to %.200s, which is not on this machine",
				 target);
	*out = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
	return NULL;
}

static void try_file(struct look *look, const char *path)
{
	g_autofree char *target = NULL;

	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return; /* in a store, the folder of a file's builds has the file's name */
	struct error *error =
		look->entry->kind == ENTRY_POINTER ? read_target(path, &target) : NULL;

	wanted_settle(look->module, target ?: path, error ?: check_path(look, target ?: path));
}

/* Tries each file that `steps`, which ends with NULL, leads to from `folder`. */
static void descend(struct look *look, const char *folder, const char *const *steps)
{
	char *const *names = spellings_in(look->folders, folder, *steps);

	if (!*names && *steps == look->entry->id && look->entry->kind != ENTRY_ELF)
		look->has_other_builds |=
			g_hash_table_size(listing_of(look->folders, folder)->names) > 0;
	for (; *names && !look->found; names++) {
		g_autofree char *path = g_build_filename(folder, *names, NULL);

		if (steps[1])
			descend(look, path, steps + 1);
		else
			try_file(look, path);
	}
}

static void try_entry(struct look *look, const char *folder, bool has_tiers)
{
	const struct store_entry *entry = look->entry;
	g_autofree char *tier = has_tiers ? store_entry_tier(entry) : NULL;
	const char *const steps[] = { tier, entry->name, entry->id, entry->file, NULL };

	if (has_tiers)
		descend(look, folder, steps);
	descend(look, folder, steps + 1);
	if (entry->kind != ENTRY_POINTER && entry->kind != ENTRY_ELF)
		descend(look, folder, steps + 3);
}

struct candidate *folders_search(struct folders *folders, const char *folder,
				 struct wanted_module *module)
{
	struct look look = { folders, module };
	unsigned attempts = module->attempts->len;
	int error_number = listing_of(folders, folder)->error_number;
	bool has_tiers = *spellings_in(folders, folder, "index2.txt");

	for (unsigned i = 0; i < module->entry_count && !look.found; i++) {
		look.entry = &module->entries[i];
		try_entry(&look, folder, has_tiers);
	}
	if (module->attempts->len == attempts)
		wanted_note(module, folder,
			    error_number == ENOENT  ? "no such folder"
			    : error_number	    ? g_strerror(error_number)
			    : look.has_other_builds ? "it has only other builds"
						    : NOT_FOUND);
	return look.found;
}

static void add_subfolder(GPtrArray *found, struct folders *folders, const char *name)
{
	const char *folder = found->pdata[0];

	for (char *const *names = spellings_in(folders, folder, name); *names; names++)
		g_ptr_array_add(found, g_build_filename(folder, *names, NULL));
}

GPtrArray *folders_beside(struct folders *folders, const char *trace_path)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *stem = g_path_get_basename(trace_path);

	g_ptr_array_add(found, g_path_get_dirname(trace_path));
	/* That of a.etl.zip may be a.etl.zip.NGENPDB, a.etl.NGENPDB or a.NGENPDB. */
	for (char *end = stem + strlen(stem); end; end = strrchr(stem, '.')) {
		*end = '\0';
		g_autofree char *name = g_strconcat(stem, ".NGENPDB", NULL);

		add_subfolder(found, folders, name);
	}
	add_subfolder(found, folders, "symbols");
	return found;
}
