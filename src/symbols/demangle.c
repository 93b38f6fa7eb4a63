#include "symbols/demangle.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

static bool drop_suffix(char *name, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	if (length <= size || memcmp(name + length - size, suffix, size) != 0)
		return false;
	name[length - size] = '\0';
	return true;
}

static bool drop_clone_suffix(char *name)
{
	static const char *const numbered[] = { ".isra.", ".constprop.", ".part.",  ".cold.",
						".llvm.", ".lto_priv.",	 ".__uniq." };
	size_t length = strlen(name);
	size_t before_number = length;

	while (before_number && g_ascii_isdigit(name[before_number - 1]))
		before_number--;
	for (size_t i = 0; before_number < length && i < G_N_ELEMENTS(numbered); i++)
		if (drop_suffix(name, before_number, numbered[i]))
			return true;
	return drop_suffix(name, length, ".cold");
}

char *demangle(const char *symbol)
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));

	while (drop_clone_suffix(name))
		;
	char *plain = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI);
	const char *whole = plain ? plain : name;
	char *result = g_strndup(whole, strnlen(whole, LONGEST_FUNCTION_NAME));

	free(plain);
	return result;
}
