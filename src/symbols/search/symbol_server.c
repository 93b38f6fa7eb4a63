#include "symbols/search/symbol_server.h"

#include "symbols/search/http.h"

/* The length of "scheme://host:port". */
static size_t origin_length(const char *url)
{
	const char *host = strstr(url, "//");

	return host ? (size_t)(host + 2 - url) + strcspn(host + 2, "/") : strlen(url);
}

/* `path` starts with a slash, from the top of the server's host. */
static struct error *get(struct visit *visit, const char *path, uint64_t most_bytes, int *out_fd)
{
	const char *address = visit->server->place->address;
	g_autofree char *url =
		g_strdup_printf("%.*s%s", (int)origin_length(address), address, path);

	return http_get(visit, url, most_bytes, out_fd);
}

static void settle(struct visit *visit, const char *path, struct error *error)
{
	const char *label = visit->server->place->label;
	g_autofree char *url = g_strdup_printf("%.*s%s", (int)origin_length(label), label, path);

	wanted_settle(visit->module, url, error);
}

static char *path_in_store(const struct visit *visit, const char *const *steps)
{
	const char *address = visit->server->place->address;
	GString *path = g_string_new(address + origin_length(address));

	for (; *steps; steps++)
		g_string_append_uri_escaped(g_string_append_c(path, '/'), *steps, NULL, false);
	return g_string_free(path, false);
}

static void try_file(struct visit *visit, const char *path)
{
	AUTO_FD fd = -1;
	struct error *error = get(visit, path, MOST_DOWNLOAD_BYTES, &fd);

	settle(visit, path, error ?: candidate_check_file(visit->module, fd, &visit->found));
}

/* A server may point only to itself: not to a file here, nor to a host that nobody named. */
static struct error *read_target(struct visit *visit, const char *path, char **out)
{
	const char *label = visit->server->place->label;
	size_t length = origin_length(label);
	g_autofree char *target = NULL;
	AUTO_FD fd = -1;

	TRY(get(visit, path, MOST_POINTER_BYTES, &fd));
	TRY(pointer_read(fd, &target));
	if (g_ascii_strncasecmp(target, label, length) != 0 || target[length] != '/')
		return error_new(ERROR_FAILED, "it points to %.200s, which is not on that server",
				 target);
	*out = g_uri_escape_string(target + length, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%?",
				   false);
	return NULL;
}

static void try_entries(struct visit *visit, enum tiers tiers)
{
	for (unsigned i = 0; i < visit->module->entry_count && !visit_is_over(visit); i++) {
		const struct store_entry *entry = &visit->module->entries[i];
		g_autofree char *tier = store_entry_tier(entry);
		const char *const steps[] = { tier, entry->name, entry->id, entry->file, NULL };
		g_autofree char *path = path_in_store(visit, steps + (tiers != TIERS_TWO));
		g_autofree char *target = NULL;
		struct error *error =
			entry->kind == ENTRY_POINTER ? read_target(visit, path, &target) : NULL;

		if (error)
			settle(visit, path, error);
		else
			try_file(visit, target ?: path);
	}
}

/* Some servers answer any path with a web page, which pointer_read() refuses too. */
static void learn_tiers(struct visit *visit)
{
	g_autofree char *path = path_in_store(visit, (const char *const[]){ "index2.txt", NULL });
	g_autofree char *text = NULL;
	AUTO_FD fd = -1;
	AUTO(error) *error = get(visit, path, MOST_POINTER_BYTES, &fd) ?: pointer_read(fd, &text);

	if (!error || !visit->trouble)
		visit->server->tiers = error ? TIERS_ONE : TIERS_TWO;
	else
		settle(visit, path, take(error));
}

/* Few stores have two tiers, so that is asked only after a miss. */
void symbol_server_visit(struct visit *visit)
{
	enum tiers assumed = visit->server->tiers;

	try_entries(visit, assumed);
	if (!visit_is_over(visit) && visit->server->tiers == TIERS_UNKNOWN)
		learn_tiers(visit);
	if (assumed != TIERS_TWO && visit->server->tiers == TIERS_TWO)
		try_entries(visit, TIERS_TWO);
}
