#include "cli/compat/words.h"

#include "base/files.h"
#include "base/text.h"

enum {
	LONGEST_LIST = 1 << 20
};

char *words_option_name(const struct words *words, const char *word)
{
	g_autofree char *plain = text_plain_dash(word, "-");
	g_autofree char *name =
		g_ascii_strdown(plain + (*plain == '/' ? 1 : strspn(plain, "-")), -1);

	if (*plain == '/' ? g_strv_contains(words->known, name)
			  : *plain == '-' && (g_ascii_isalpha(*name) || *name == '?'))
		return take(name);
	return NULL;
}

const char *words_take_value(struct words *words)
{
	g_autofree char *option = *words->next ? words_option_name(words, *words->next) : NULL;

	return *words->next && !option ? *words->next++ : NULL;
}

struct error *words_need_value(struct words *words, const char *option, const char **value)
{
	*value = words_take_value(words);
	return *value ? NULL : error_new(ERROR_USAGE, "-%s needs a value", option);
}

struct error *words_take_option(struct words *words, const char **name)
{
	const char *word = *words->next++;
	g_autofree char *typed = words_option_name(words, word);

	if (!typed)
		return error_new(ERROR_USAGE, "unexpected '%.80s'; `xperf -help` gives the usage",
				 word);
	for (const char *const *known = words->known; *known; known++) {
		*name = *known;
		if (g_str_equal(typed, *known))
			return NULL;
	}
	return error_unknown_name("option", typed, words->known);
}

struct error *words_read_list(const char *path, char **text)
{
	AUTO_FD fd = file_open_regular(path);
	g_autofree char *bytes = g_malloc(LONGEST_LIST + 1);
	ssize_t size = fd < 0 ? -1 : read(fd, bytes, LONGEST_LIST + 1);

	if (size < 0)
		return error_from_errno("cannot read %s", path);
	if (size > LONGEST_LIST)
		return error_new(ERROR_USAGE, "%s is larger than 1 MB, the limit for a list", path);
	/* Windows PowerShell and Notepad's "Unicode" write UTF-16, which starts with its mark. */
	bool is_utf16 = size >= 2 && (uint8_t)bytes[0] >= 0xfe && (uint8_t)bytes[1] >= 0xfe;
	g_autofree char *utf8 =
		is_utf16 ? g_convert(bytes, size, "UTF-8", "UTF-16", NULL, NULL, NULL)
			 : g_utf8_make_valid(bytes, size);

	if (!utf8)
		return error_new(ERROR_USAGE, "%s is not text; save it as UTF-8", path);
	g_autoptr(GRegex) ignored = g_regex_new("\\x{feff}|![^\\r\\n]*|\\h", 0, 0, NULL);

	*text = g_regex_replace_literal(ignored, utf8, -1, 0, " ", 0, NULL);
	return NULL;
}
