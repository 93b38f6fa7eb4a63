#include "symbols/formats/names/plain_name.h"

#include <string.h>

#include "symbols/demangle.h"
#include "symbols/formats/names/mangled.h"
#include "symbols/formats/names/signature.h"
#include "symbols/formats/names/undecorate.h"

/* Where compilers and demanglers differ, the spelling of MSVC's procedures is the one kept. */
static const struct {
	const char *other;
	const char *kept;
	bool starts_word;
} spellings[] = {
	{ "(anonymous namespace)", "`anonymous namespace'" },
	{ "`anonymous-namespace'", "`anonymous namespace'" },
	{ " dtor'", " destructor'" },
	{ "[thunk]:", "" },
	{ " __ptr64", "" },
	{ ", ", "," },
	{ " ,", "," },
	{ "const >", "const>", true },
	{ "class ", "", true },
	{ "struct ", "", true },
	{ "union ", "", true },
	{ "enum ", "", true },
};

/* Returns how much of the text at `at` it has dealt with. */
static size_t append_respelt(GString *out, const char *at, bool is_in_word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		const char *other = spellings[i].other;

		if (*at == *other && !(is_in_word && spellings[i].starts_word) &&
		    g_str_has_prefix(at, other)) {
			g_string_append(out, spellings[i].kept);
			return strlen(other);
		}
	}
	g_string_append_c(out, *at);
	return 1;
}

/* A thunk that adjusts `this` counts as the method that it leads to. */
static char *respell(const char *name)
{
	GString *out = g_string_new(NULL);

	for (const char *at = name;
	     *at && !g_str_has_prefix(at, "`adjustor{") && !g_str_has_prefix(at, "`vtordisp");)
		at += append_respelt(out, at,
				     at > name && (g_ascii_isalnum(at[-1]) || at[-1] == '_'));
	return g_string_free(out, false);
}

/* `f@@8` is a __vectorcall anywhere. On x86 `_f` is __cdecl, `_f@8` __stdcall, `@f@8` __fastcall.
 */
static char *undecorate_c(const char *raw, bool is_x86)
{
	const char *last_at = strrchr(raw, '@');
	bool has_size = last_at && last_at > raw + 1 && last_at[1] &&
			!last_at[1 + strspn(last_at + 1, "0123456789")];

	if (has_size && last_at[-1] == '@')
		return g_strndup(raw, last_at - 1 - raw);
	if (is_x86 && has_size && (*raw == '_' || *raw == '@'))
		return g_strndup(raw + 1, last_at - 1 - raw);
	/* NGEN's names are signatures, which no compiler decorated. */
	return g_strdup(is_x86 && *raw == '_' && raw[1] && !strchr(raw, '(') ? raw + 1 : raw);
}

static char *plain_windows_name(const char *raw, bool is_x86)
{
	if (*raw == '?')
		return undecorate(raw) ?: g_strdup(raw);
	g_autofree char *bare = undecorate_c(raw, is_x86);
	g_autofree char *name = mangled_to_plain(bare) ?: signature_name(bare);

	return respell(name);
}

static char *plain_unix_name(const char *raw)
{
	char *demangled = mangled_to_plain(raw);

	if (demangled)
		return demangled;
	/* A C name may still have a version, or the suffix of a clone. */
	if (!mangled_sniff(raw) && !strpbrk(raw, " ("))
		return demangle(raw);
	return signature_name(raw);
}

const char *plain_name_keep(GStringChunk *texts, const char *raw, enum name_style style)
{
	g_autofree char *name = style == NAMES_OF_UNIX
					? plain_unix_name(raw)
					: plain_windows_name(raw, style == NAMES_OF_X86_LINKER);

	name[strnlen(name, LONGEST_FUNCTION_NAME)] = '\0';
	return g_string_chunk_insert_const(texts, name);
}
