#include "symbols/search/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "base/late_library.h"

/* We cannot see what is arriving, but a real server says how much of it there is. */
#define MOST_UNANNOUNCED_BYTES (256 * BYTES_PER_MB)

enum {
	FOLDERS_HELD_OPEN = 4
};

#define DEBUGINFOD_FUNCTIONS(X)                                                                    \
	X(debuginfod_begin)                                                                        \
	X(debuginfod_set_progressfn)                                                               \
	X(debuginfod_set_user_data)                                                                \
	X(debuginfod_get_user_data)                                                                \
	X(debuginfod_find_debuginfo)                                                               \
	X(debuginfod_end)

LATE_LIBRARY(lib, DEBUGINFOD_SONAME, DEBUGINFOD_FUNCTIONS)

struct download {
	struct visit *visit;
	struct error *refusal; /* why we broke it off */
};

struct error *debuginfod_start(const struct place *place, char **out_scratch)
{
	TRY(lib_load());
	*out_scratch = g_dir_make_tmp("xlens-XXXXXX", NULL);
	if (!*out_scratch)
		return error_from_errno("cannot make a scratch folder in %s (TMPDIR)",
					g_get_tmp_dir());
	g_setenv(DEBUGINFOD_URLS_ENV_VAR, place->address, true);
	g_setenv(DEBUGINFOD_CACHE_PATH_ENV_VAR, *out_scratch, true);
	return NULL;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void debuginfod_finish(const char *scratch)
{
	nftw(scratch, remove_one, FOLDERS_HELD_OPEN, FTW_DEPTH | FTW_PHYS);
}

static struct error *check_size(long bytes, long total)
{
	uint64_t most_bytes = total > 0 ? MOST_DOWNLOAD_BYTES : MOST_UNANNOUNCED_BYTES;

	if (MAX(bytes, total) <= (long)most_bytes)
		return NULL;
	g_autofree char *limit = size_format(most_bytes);

	return error_new(ERROR_FAILED, "larger than %s, the limit", limit);
}

static int on_progress(debuginfod_client *client, long bytes, long total)
{
	struct download *download = lib.debuginfod_get_user_data(client);

	if (!download->refusal)
		download->refusal = check_size(bytes, total)
					    ?: visit_pace(download->visit, (uint64_t)MAX(bytes, 0));
	return download->refusal != NULL;
}

static struct error *judge_failure(struct visit *visit, int number)
{
	if (number == ENOENT) {
		visit->server->has_answered = true;
		return error_new(ERROR_NOT_FOUND, NOT_FOUND);
	}
	bool is_unreachable = number == ECONNREFUSED || number == EHOSTUNREACH;

	return visit_fail(visit, is_unreachable ? TROUBLE_UNREACHABLE : TROUBLE_PASSING,
			  error_new(ERROR_FAILED, "%s", g_strerror(number)));
}

static struct error *fetch(struct visit *visit)
{
	const unsigned char *id = (const unsigned char *)visit->module->identity.build_id;
	debuginfod_client *client = lib.debuginfod_begin();
	struct download download = { visit };
	g_autofree char *path = NULL;

	if (!client)
		return judge_failure(visit, ENOMEM);
	lib.debuginfod_set_user_data(client, &download);
	lib.debuginfod_set_progressfn(client, on_progress);
	visit_begin_request(visit);
	AUTO_FD fd = lib.debuginfod_find_debuginfo(client, id, 0, &path);

	lib.debuginfod_end(client);
	if (path)
		unlink(path);
	TRY(download.refusal);
	if (fd < 0)
		return judge_failure(visit, -fd);
	visit->server->has_answered = true;
	return candidate_check_file(visit->module, fd, &visit->found);
}

void debuginfod_visit(struct visit *visit)
{
	wanted_settle(visit->module, visit->server->place->label, fetch(visit));
}
