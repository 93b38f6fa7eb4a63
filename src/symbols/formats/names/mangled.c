/*
 * A few hundred bytes of back references can stand for terabytes, and libiberty sets no limit. So a
 * name is first demangled to a sink that counts, and that jumps out when it has had enough.
 */
#include "symbols/formats/names/mangled.h"

#include <glib.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#include "symbols/demangle.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

enum {
	MOST_OUTPUT = 1 << 18
};

struct sink {
	jmp_buf escape;
	size_t size;
};

static void count_output(const char *text, size_t size, void *context)
{
	struct sink *sink = context;

	sink->size += size + 1;
	if (sink->size > MOST_OUTPUT)
		longjmp(sink->escape, 1);
}

static bool demangles_within_limit(const char *symbol)
{
	struct sink sink = { 0 };

	if (setjmp(sink.escape))
		return false;
	return rust_demangle_callback(symbol, DMGL_ANSI, count_output, &sink) ||
	       cplus_demangle_v3_callback(symbol, DMGL_ANSI, count_output, &sink);
}

char *mangled_to_plain(const char *symbol)
{
	if (!g_str_has_prefix(symbol, "_Z") && !g_str_has_prefix(symbol, "_R"))
		return NULL;
	g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));

	return demangles_within_limit(unversioned) ? demangle(unversioned) : NULL;
}
