#include "symbols/search/caches.h"

#include <sys/stat.h>

#include "base/files.h"

#define MISSES_FOLDER ".xlens-misses"

enum {
	MISS_LASTS_S = 600,
	HASH_DIGITS = 64,
};

static struct error *write_whole(const char *path, const void *bytes, size_t size)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) failure = NULL;

	if (g_mkdir_with_parents(folder, 0777) < 0)
		return error_from_errno("cannot make %s", folder);
	/* No fsync: a file that a crash damaged fails its check, and is fetched again. */
	if (!g_file_set_contents_full(path, bytes, (gssize)size,
				      G_FILE_SET_CONTENTS_CONSISTENT |
					      G_FILE_SET_CONTENTS_ONLY_EXISTING,
				      0666, &failure))
		return error_new(ERROR_FAILED, "%s", failure->message);
	return NULL;
}

static char *path_in_store(const char *store, const struct store_entry *entry)
{
	g_autofree char *index = g_build_filename(store, "index2.txt", NULL);
	g_autofree char *tier = store_entry_tier(entry);

	return g_build_filename(store, g_file_test(index, G_FILE_TEST_EXISTS) ? tier : "",
				entry->name, entry->id, entry->file, NULL);
}

struct error *caches_keep(char *const *caches, const struct wanted_module *module,
			  const struct candidate *candidate)
{
	const struct store_entry *entry = wanted_entry(module, candidate->kind);
	const char *damage = candidate->file ? symbol_file_warning(candidate->file) : NULL;
	struct error *last = NULL;

	if (!entry || !caches || !*caches)
		return NULL;
	if (damage)
		return error_new(ERROR_FAILED, "%s is not cached: %s", entry->file, damage);
	for (; *caches; caches++) {
		g_autofree char *path = path_in_store(*caches, entry);
		struct error *error = write_whole(path, g_bytes_get_data(candidate->bytes, NULL),
						  g_bytes_get_size(candidate->bytes));

		if (error) {
			error_free(last);
			last = error_wrap(error, "%s is not cached", entry->file);
		}
	}
	return last;
}

static char *path_of_miss(const char *cache, const char *question)
{
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, question, -1);

	return g_build_filename(cache, MISSES_FOLDER, hash, NULL);
}

void cache_remember_miss(const char *cache, const char *question, const char *outcome)
{
	g_autofree char *path = path_of_miss(cache, question);

	error_free(write_whole(path, outcome, strlen(outcome))); /* at worst it is asked again */
}

static bool is_recent(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       ABS(g_get_real_time() / G_USEC_PER_SEC - status.st_mtime) < MISS_LASTS_S;
}

void cache_drop_old_misses(const char *cache)
{
	g_autofree char *folder = g_build_filename(cache, MISSES_FOLDER, NULL);
	g_autoptr(GDir) misses = g_dir_open(folder, 0, NULL);

	for (const char *name; misses && (name = g_dir_read_name(misses));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (strspn(name, "0123456789abcdef") == HASH_DIGITS && !is_recent(path))
			unlink(path);
	}
}

char *cache_recall_miss(const char *cache, const char *question)
{
	g_autofree char *path = path_of_miss(cache, question);
	g_autofree char *outcome = NULL;

	if (!is_recent(path))
		return NULL;
	AUTO(error) *unread = file_read_document(path, 1, &outcome);

	return unread ? NULL
		      : g_strdup_printf("%.300s (remembered; remove %s/" MISSES_FOLDER
					" to ask again)",
					outcome, cache);
}
