/*
 * A few hundred bytes of back references can stand for terabytes, and libiberty sets no limit. So a
 * name is first demangled to a sink that counts, and that jumps out when it has had enough.
 */
#include "symbols/formats/names/mangled.h"

#include <glib.h>
#include <setjmp.h>
#include <string.h>

#include "symbols/demangle.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

enum {
	MOST_OUTPUT = 1 << 18,
	MOST_REFERENCES_WITH_PACK = 30,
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

/* How often `lead` is followed by at least `least` of `digits`, and then an underscore. */
static size_t count_numbers(const char *text, const char *lead, const char *digits, size_t least)
{
	size_t count = 0;

	while ((text = strstr(text, lead))) {
		size_t length = strspn(text + strlen(lead), digits);

		text += strlen(lead) + length;
		count += *text == '_' && length >= least;
	}
	return count;
}

/*
 * Two loops give the sink nothing to count: the one over the lifetimes that a Rust type binds, and
 * the search for a C++ parameter pack, which follows every back reference each time it meets it.
 */
static bool may_spin_silently(const char *symbol)
{
	const char *base_62 = G_CSET_DIGITS G_CSET_A_2_Z G_CSET_a_2_z;

	if (g_str_has_prefix(symbol, "_R"))
		return count_numbers(symbol, "FG", base_62, 3) ||
		       count_numbers(symbol, "DG", base_62, 3);
	bool has_pack = strstr(symbol, "Dp") || strstr(symbol, "sp") || strstr(symbol, "sZ");

	return has_pack && count_numbers(symbol, "S", G_CSET_DIGITS G_CSET_A_2_Z, 0) >
				   MOST_REFERENCES_WITH_PACK;
}

static bool demangles_within_limit(const char *symbol)
{
	struct sink sink = { 0 };

	if (may_spin_silently(symbol))
		return false;
	if (setjmp(sink.escape))
		return false;
	return rust_demangle_callback(symbol, DMGL_ANSI, count_output, &sink) ||
	       cplus_demangle_v3_callback(symbol, DMGL_ANSI, count_output, &sink);
}

bool mangled_sniff(const char *symbol)
{
	return g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R") ||
	       g_str_has_prefix(symbol, "_GLOBAL_");
}

char *mangled_to_plain(const char *symbol)
{
	if (!mangled_sniff(symbol))
		return NULL;
	g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));

	return demangles_within_limit(unversioned) ? demangle(unversioned) : NULL;
}
