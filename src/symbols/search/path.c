#include "symbols/search/path.h"

#include "base/text.h"

static void place_free(void *data)
{
	struct place *place = data;

	g_free(place->address);
	g_free(place->label);
	g_strfreev(place->caches);
	g_free(place);
}

struct symbol_path *symbol_path_new(void)
{
	struct symbol_path *path = g_new(struct symbol_path, 1);

	*path = (struct symbol_path){ g_ptr_array_new_with_free_func(place_free),
				      g_ptr_array_new_with_free_func(g_free),
				      g_ptr_array_new_null_terminated(1, g_free, true) };
	return path;
}

void symbol_path_free(struct symbol_path *path)
{
	g_ptr_array_unref(path->places);
	g_ptr_array_unref(path->notes);
	g_ptr_array_unref(path->caches);
	g_free(path);
}

bool is_http_url(const char *text)
{
	return !g_ascii_strncasecmp(text, "http://", 7) ||
	       !g_ascii_strncasecmp(text, "https://", 8);
}

bool is_windows_path(const char *text)
{
	return strchr(text, '\\') || (g_ascii_isalpha(text[0]) && text[1] == ':') || *text == '%';
}

static void add_once(GPtrArray *texts, const char *text)
{
	if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_ptr_array_add(texts, g_strdup(text));
}

static char *without_passwords(const char *urls)
{
	g_autoptr(GRegex) user = g_regex_new("://[^/ ]*@", G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(user, urls, -1, 0, "://", 0, NULL);
}

static struct place *find_place(const struct symbol_path *path, enum place_kind kind,
				const char *address)
{
	for (unsigned i = 0; i < path->places->len; i++) {
		struct place *place = path->places->pdata[i];

		if (place->kind == kind && (!address || g_str_equal(place->address, address)))
			return place;
	}
	return NULL;
}

static void add_place(struct symbol_path *path, enum place_kind kind, const char *address,
		      const GPtrArray *caches)
{
	if (find_place(path, kind, address))
		return;
	struct place *place = g_new(struct place, 1);

	*place = (struct place){ kind, g_strdup(address),
				 kind == PLACE_FOLDER ? g_strdup(address)
						      : without_passwords(address),
				 g_strdupv((char **)caches->pdata) };
	g_ptr_array_add(path->places, place);
}

/* The store is searched, and then becomes one of the `caches` of what follows it. */
static void add_store(struct symbol_path *path, const char *store, GPtrArray *caches)
{
	g_autofree char *standard =
		g_build_filename(g_get_user_cache_dir(), "xlens", "symbols", NULL);
	const char *folder = *store && !is_windows_path(store) ? store : standard;

	if (is_windows_path(store)) {
		g_autofree char *note = g_strdup_printf(
			"%s is a Windows path, so %s stands in for it", store, standard);

		add_once(path->notes, note);
	}
	add_place(path, PLACE_FOLDER, folder, caches);
	add_once(caches, folder);
}

static GPtrArray *copy_caches(const struct symbol_path *path)
{
	GPtrArray *caches = g_ptr_array_new_null_terminated(1, g_free, true);

	for (unsigned i = 0; i < path->caches->len; i++)
		add_once(caches, path->caches->pdata[i]);
	return caches;
}

/* libdebuginfod takes one list of servers for the whole process, and asks them all at once. */
static void join_debuginfod(struct place *place, const char *urls)
{
	g_autofree char *before = place->address;

	place->address = g_strjoin(" ", before, urls, NULL);
	g_free(place->label);
	place->label = without_passwords(place->address);
}

static void add_server(struct symbol_path *path, enum place_kind kind, const char *url,
		       GPtrArray *caches)
{
	g_autofree char *address = g_strdup(url);
	struct place *earlier = kind == PLACE_DEBUGINFOD ? find_place(path, kind, NULL) : NULL;
	const char *chosen = kind == PLACE_DEBUGINFOD ? g_getenv("DEBUGINFOD_CACHE_PATH") : NULL;

	while (g_str_has_suffix(address, "/"))
		address[strlen(address) - 1] = '\0';
	if (earlier) {
		join_debuginfod(earlier, address);
		return;
	}
	if (!caches->len)
		add_store(path, chosen ?: "", caches);
	add_place(path, kind, address, caches);
}

static struct error *add_chain(struct symbol_path *path, enum place_kind kind, char **stores)
{
	g_autoptr(GPtrArray) caches = copy_caches(path);

	for (; *stores; stores++) {
		if (is_http_url(*stores))
			add_server(path, kind, *stores, caches);
		else if (strstr(*stores, "://"))
			return error_new(ERROR_USAGE, "a server's URL starts with http or https");
		else
			add_store(path, *stores, caches);
	}
	return NULL;
}

static void add_folder(struct symbol_path *path, const char *folder)
{
	bool exists = g_file_test(folder, G_FILE_TEST_IS_DIR);

	if (!exists)
		g_ptr_array_add(path->notes,
				g_strdup_printf("%s is not a folder%s", folder,
						is_windows_path(folder) ? " on this machine" : ""));
	add_place(path, PLACE_FOLDER, folder, path->caches);
}

/* No shell does that after a star, or within quotes. */
static void expand_home(char **text)
{
	if (!g_str_equal(*text, "~") && !g_str_has_prefix(*text, "~/"))
		return;
	g_autofree char *typed = *text;

	*text = g_strconcat(g_get_home_dir(), typed + 1, NULL);
}

/* Windows' `set` keeps the quotes around a value, and so do those who paste it. */
static void strip_element(char *element)
{
	size_t length = strlen(g_strstrip(element));

	if (length && element[length - 1] == '"')
		element[length - 1] = ' ';
	if (*element == '"')
		*element = ' ';
	g_strstrip(element);
}

static struct error *add_element(struct symbol_path *path, const char *element)
{
	g_auto(GStrv) parts = g_strsplit(element, "*", -1);

	if (!parts[0])
		return NULL;
	for (char **part = parts; *part; part++)
		expand_home(part);
	if (!parts[1] && strstr(element, "://"))
		return add_chain(path, PLACE_SERVER, parts);
	if (!parts[1]) {
		add_folder(path, parts[0]);
		return NULL;
	}
	if (text_equal_nocase(parts[0], "srv"))
		return add_chain(path, PLACE_SERVER, parts + 1);
	if (text_equal_nocase(parts[0], "symsrv") && parts[2])
		return add_chain(path, PLACE_SERVER, parts + 2); /* after the name of a DLL */
	if (text_equal_nocase(parts[0], "debuginfod"))
		return add_chain(path, PLACE_DEBUGINFOD, parts + 1);
	if (!text_equal_nocase(parts[0], "cache") || parts[2] || strstr(parts[1], "://"))
		return error_new(
			ERROR_USAGE,
			"write a folder, cache*FOLDER, srv*CACHE*URL or debuginfod*CACHE*URL");
	add_store(path, parts[1], path->caches);
	return NULL;
}

struct error *symbol_path_add(struct symbol_path *path, const char *text)
{
	g_auto(GStrv) elements = g_strsplit(text, ";", -1);
	struct error *first = NULL;

	for (char **element = elements; *element; element++) {
		if (!g_file_test(*element, G_FILE_TEST_IS_DIR))
			strip_element(*element);
		AUTO(error) *error = add_element(path, *element);
		g_autofree char *shown = error ? without_passwords(*element) : NULL;

		first = first ?: error_wrap(take(error), "'%.200s'", shown);
	}
	return first;
}

void symbol_path_add_debuginfod(struct symbol_path *path, const char *urls)
{
	g_autofree char *stripped = g_strstrip(g_strdup(urls));
	g_autoptr(GPtrArray) caches = copy_caches(path);

	if (*stripped)
		add_server(path, PLACE_DEBUGINFOD, stripped, caches);
}
