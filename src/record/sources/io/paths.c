#include "record/sources/io/paths.h"

#include "record/sources/io/details.h"
#include "trace/io_words.h"

static void append_walked(GString *path, struct cursor walked)
{
	const char *start = (const char *)walked.at;
	size_t size = cursor_left(&walked);

	while (size > 0) {
		const char *before = memrchr(start, '\0', size - 1);
		const char *name = before ? before + 1 : start;

		g_string_append_c(path, '/');
		g_string_append_len(path, name,
				    (gssize)strnlen(name, (size_t)(start + size - name)));
		size = (size_t)(name - start);
	}
}

/*
 * A ".." is followed only as far as the path is the kernel's: a name that was given may be a link.
 */
static void append_given(GString *path, struct cursor given)
{
	g_autofree char *text = g_strndup((const char *)given.at, cursor_left(&given));
	bool is_resolved = true;
	size_t floor = *text == '/' ? path->len : 0; /* nothing is above the process's root */
	char *rest = text;

	for (const char *name; (name = strsep(&rest, "/"));) {
		if (!*name || g_str_equal(name, "."))
			continue;
		is_resolved &= g_str_equal(name, "..");
		if (is_resolved)
			g_string_truncate(
				path, MAX(floor, (size_t)((strrchr(path->str, '/') ?: path->str) -
							  path->str)));
		else
			g_string_append(g_string_append_c(path, '/'), name);
	}
}

void path_join(const struct path_parts *parts, struct mounts *mounts, GString *path)
{
	append_walked(g_string_truncate(path, 0), parts->walked);
	if (parts->device && !parts->is_cut)
		mounts_place(mounts, parts->device, path);
	if (cursor_left(&parts->given))
		append_given(path, parts->given);
	if (!path->len)
		g_string_append_c(path, '/');
	if (!parts->is_cut && path->len <= LONGEST_PATH)
		return;
	size_t kept = LONGEST_PATH - strlen(CUT_PATH_MARKER);

	g_string_erase(path, 0, (gssize)(path->len - MIN(path->len, kept)));
	g_string_prepend(path, CUT_PATH_MARKER);
}
