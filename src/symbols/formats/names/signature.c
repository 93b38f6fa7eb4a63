#include "symbols/formats/names/signature.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
	MOST_RETURNED_POINTERS = 4
};

static bool is_word_character(char character)
{
	return g_ascii_isalnum(character) || character == '_' || character == '$';
}

/* Whether the word `operator` starts at `at`. */
static bool is_operator(const char *text, const char *at)
{
	return g_str_has_prefix(at, "operator") && !is_word_character(at[strlen("operator")]) &&
	       (at == text || !is_word_character(at[-1]));
}

static const char *skip_qualifiers(const char *at)
{
	static const char *const qualifiers[] = { " ",	     "const",	   "volatile", "&",
						  "__ptr64", "__restrict", "noexcept" };

	for (size_t i = 0; i < G_N_ELEMENTS(qualifiers);) {
		if (g_str_has_prefix(at, qualifiers[i])) {
			at += strlen(qualifiers[i]);
			i = 0;
		} else {
			i++;
		}
	}
	return at;
}

/* GCC's `[clone .cold]` and NGEN's `{shared}` may follow the parameters too. */
static bool may_follow_parameters(const char *tail)
{
	tail = skip_qualifiers(tail);
	return !*tail || g_str_has_prefix(tail, "[clone ") ||
	       (*tail == '{' && g_str_has_suffix(tail, "}"));
}

/* The bracket that `at` closes, or else the start of the text. */
static char *opening_bracket(const char *text, char *at)
{
	for (size_t depth = 0; at > text; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			break;
	}
	return at;
}

/* Whether the list at `at` belongs to the name, as in `operator()` and `operator int (*)(char)`. */
static bool is_part_of_name(const char *text, char *at)
{
	size_t word = strlen("operator");

	if ((size_t)(at - text) >= word && is_operator(text, at - word))
		return true;
	if (at - text < 2 || at[-1] != ')' || !strchr("*&", at[-2]))
		return false;
	const char *pointer = opening_bracket(text, at - 1);

	return pointer > text && pointer[-1] != ')';
}

/* The bracket that opens the list of parameters, or NULL. */
static char *find_parameters(char *text)
{
	char *at = strrchr(text, ')');

	if (!at || !may_follow_parameters(at + 1))
		return NULL;
	at = opening_bracket(text, at);
	return at == text || is_part_of_name(text, at) ? NULL : at;
}

/* The last character of the operator whose word starts at `at`, so that it counts as no bracket. */
static const char *end_of_operator(const char *at)
{
	static const char *const signs[] = { "<=>", "<<", ">>", "<", ">" };

	at += strlen("operator");
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (g_str_has_prefix(at, signs[i]))
			return at + strlen(signs[i]) - 1;
	return at - 1;
}

/* How the character at `at` changes the depth of Microsoft's quotes, as in `a for 'b''. */
static int quote_step(const char *text, const char *at)
{
	bool follows_word = at > text && is_word_character(at[-1]);

	if (*at == '`')
		return !follows_word; /* .NET's List`1 */
	if (*at == '\'')
		return at > text && at[-1] == ' ' ? 1 : -1;
	return 0;
}

/* The name starts after the last space that is outside all brackets and before any operator. */
static const char *skip_return_type(const char *text)
{
	const char *name = text;
	int brackets = 0;
	int quotes = 0;

	for (const char *at = text; *at; at++) {
		bool is_outside = !brackets && !quotes;

		quotes = MAX(quotes + quote_step(text, at), 0);
		if (is_operator(text, at)) {
			if (is_outside)
				break;
			at = end_of_operator(at);
		} else if (strchr("<([{", *at)) {
			brackets++;
		} else if (g_str_has_prefix(at, "->")) {
			at++;
		} else if (strchr(">)]}", *at)) {
			brackets = MAX(brackets - 1, 0);
		} else if (*at == ' ' && is_outside) {
			const char *next = at > text && at[-1] == ')' ? skip_qualifiers(at) : at;

			/* The space in `f() const::local` is part of the name. */
			if (g_str_has_prefix(next, "::"))
				at = next;
			else
				name = at + 1;
		}
	}
	return name + strspn(name, "*&");
}

/* Itanium's thunks and clones are described in words, which are no return type. */
static bool is_described(const char *text)
{
	static const char *const starts[] = { "non-virtual thunk to ", "virtual thunk to ",
					      "covariant return thunk to ",
					      "transaction clone for " };

	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(text, starts[i]))
			return true;
	return false;
}

/* In `void (*f(int))(char)` the name is inside what looks like one. NULL if it is not so. */
static char *inside_returned_pointer(char *name)
{
	char *star = name + strcspn(name, "*&");

	if (*name != '(' || !*star || !g_str_has_suffix(name, ")"))
		return NULL;
	name[strlen(name) - 1] = '\0';
	return star + 1;
}

char *signature_name(const char *signature)
{
	g_autofree char *copy = g_strdup(signature);
	char *name = copy;

	for (int i = 0; i <= MOST_RETURNED_POINTERS && !is_described(name); i++) {
		char *parameters = find_parameters(name);

		if (!parameters)
			break;
		*parameters = '\0';
		name += skip_return_type(g_strchomp(name)) - name;
		char *inner = inside_returned_pointer(name);

		if (!inner)
			break;
		name = inner;
	}
	return g_strdup(*name ? name : signature);
}
