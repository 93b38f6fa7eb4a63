/* A decorated name is its parts from the innermost outwards, an `@`, and then the symbol's type. */
#include "symbols/formats/names/undecorate.h"

#include "symbols/formats/names/decoration.h"

/* The innermost part. Some are spelt with what comes later: the class, or the return type. */
struct leaf {
	enum {
		LEAF_TEXT,
		LEAF_CONSTRUCTOR,
		LEAF_DESTRUCTOR,
		LEAF_CONVERSION
	} kind;
	const char *text; /* for those, only a template's arguments */
};

static const char *read_symbol(struct decoration *parser, bool is_nested);
static struct leaf read_leaf(struct decoration *parser);

/* `start` is where its spelling began. */
static const char *remember(struct decoration *parser, const uint8_t *start, const char *name)
{
	struct back_references *earlier = &parser->earlier;
	size_t size = parser->in.at - start;

	for (unsigned i = 0; i < earlier->name_count; i++)
		if (cursor_left(&earlier->spellings[i]) == size &&
		    memcmp(earlier->spellings[i].at, start, size) == 0)
			return name;
	if (earlier->name_count < BACK_REFERENCES) {
		earlier->spellings[earlier->name_count] = cursor_over(start, size);
		earlier->names[earlier->name_count++] = name;
	}
	return name;
}

static const char *read_word(struct decoration *parser)
{
	const char *start = (const char *)parser->in.at;
	int length = 0;

	for (; decoration_has_more(parser); length++)
		cursor_u8(&parser->in);
	return length ? decoration_format(parser, "%.*s", length, start) : decoration_fail(parser);
}

static const char *read_identifier(struct decoration *parser)
{
	const uint8_t *start = parser->in.at;

	if (g_ascii_isdigit(decoration_peek(parser)))
		return parser->earlier.names[cursor_u8(&parser->in) - '0']
			       ?: decoration_fail(parser);
	return remember(parser, start, read_word(parser));
}

/* A pointer to a member: perhaps a function, then the offsets that find it. */
static const char *read_member_pointer(struct decoration *parser, bool is_function, int offsets)
{
	const char *list = is_function ? read_symbol(parser, true) : "";

	while (offsets--)
		list = decoration_format(parser, "%s%s%s", list, *list ? "," : "",
					 decoration_number(parser));
	return decoration_format(parser, "{%s}", list);
}

static const char *read_value(struct decoration *parser)
{
	char code = cursor_u8(&parser->in);

	switch (code) {
	case '0':
		return decoration_number(parser);
	case '1':
		return decoration_format(parser, "&%s", read_symbol(parser, true));
	case 'E':
		return read_symbol(parser, true);
	case 'F':
	case 'G':
		return read_member_pointer(parser, false, code - 'F' + 2);
	case 'H':
	case 'I':
	case 'J':
		return read_member_pointer(parser, decoration_peek(parser) == '?', code - 'H' + 1);
	default:
		return decoration_fail(parser);
	}
}

/* "" for the marks of parameter packs. */
static const char *read_argument(struct decoration *parser)
{
	static const char *const pack_marks[] = { "$S", "$$V", "$$$V", "$$Z" };
	struct cursor ahead = parser->in;

	for (size_t i = 0; i < G_N_ELEMENTS(pack_marks); i++)
		if (decoration_accept(parser, pack_marks[i]))
			return "";
	if (decoration_accept(parser, "$M")) { /* the value of an `auto` comes with its type */
		decoration_type(parser);
		return read_value(parser);
	}
	if (!cursor_accept(&ahead, "$$") && decoration_accept(parser, "$"))
		return read_value(parser);
	return decoration_type(parser);
}

static struct leaf read_template(struct decoration *parser)
{
	struct back_references outer = parser->earlier;
	const char *list = "";

	if (!decoration_descend(parser))
		return (struct leaf){ .text = "" };
	parser->earlier = (struct back_references){ 0 };
	struct leaf leaf = read_leaf(parser);

	while (decoration_has_more(parser)) {
		const char *argument = read_argument(parser);

		if (*argument)
			list = decoration_format(parser, "%s%s%s", list, *list ? "," : "",
						 argument);
	}
	leaf.text = decoration_format(parser, "%s<%s%s>", leaf.text, list,
				      g_str_has_suffix(list, ">") ? " " : "");
	parser->earlier = outer;
	parser->depth--;
	return leaf;
}

/* A static member is given whole; any other variable by its last part, with its scopes to come. */
static const char *read_initializer(struct decoration *parser, const char *what)
{
	struct cursor ahead = parser->in;
	bool is_whole = cursor_accept(&ahead, "?") && !cursor_accept(&ahead, "$");
	const char *variable = is_whole				 ? read_symbol(parser, true)
			       : decoration_accept(parser, "?$") ? read_template(parser).text
								 : read_identifier(parser);

	if (is_whole && !decoration_accept(parser, "@"))
		return decoration_fail(parser);
	return decoration_format(parser, "`dynamic %s for '%s''", what, variable);
}

static const char *read_special_name(struct decoration *parser)
{
	if (decoration_accept(parser, "__E"))
		return read_initializer(parser, "initializer");
	if (decoration_accept(parser, "__F"))
		return read_initializer(parser, "atexit destructor");
	if (decoration_accept(parser, "__K"))
		return decoration_format(parser, "operator \"\"%s", read_word(parser));
	if (decoration_accept(parser, "_R1")) {
		for (int offsets = 4; offsets; offsets--)
			decoration_number(parser);
		return "`RTTI Base Class Descriptor'";
	}
	return decoration_operator(parser) ?: decoration_fail(parser);
}

static struct leaf read_leaf(struct decoration *parser)
{
	if (decoration_accept(parser, "?$"))
		return read_template(parser);
	if (decoration_accept(parser, "?0"))
		return (struct leaf){ LEAF_CONSTRUCTOR, "" };
	if (decoration_accept(parser, "?1"))
		return (struct leaf){ LEAF_DESTRUCTOR, "" };
	if (decoration_accept(parser, "?B"))
		return (struct leaf){ LEAF_CONVERSION, "" };
	if (decoration_accept(parser, "?"))
		return (struct leaf){ LEAF_TEXT, read_special_name(parser) };
	return (struct leaf){ LEAF_TEXT, read_identifier(parser) };
}

/* A block of a function: its number, and the function's whole decorated name. */
static const char *read_block(struct decoration *parser)
{
	const char *number = decoration_number(parser);

	if (!decoration_accept(parser, "?"))
		return decoration_fail(parser);
	return decoration_format(parser, "`%s'::`%s'", read_symbol(parser, true), number);
}

static const char *read_scope(struct decoration *parser)
{
	const uint8_t *start = parser->in.at;

	if (decoration_accept(parser, "?$"))
		return remember(parser, start, read_template(parser).text);
	if (decoration_accept(parser, "?A")) {
		if (!decoration_accept(parser, "@"))
			read_word(parser);
		return remember(parser, start, "`anonymous namespace'");
	}
	return decoration_accept(parser, "?") ? read_block(parser) : read_identifier(parser);
}

/* Puts the scopes that remain before `name`. */
static const char *qualify(struct decoration *parser, const char *name)
{
	while (decoration_has_more(parser))
		name = decoration_format(parser, "%s::%s", read_scope(parser), name);
	return name;
}

const char *decoration_type_name(struct decoration *parser)
{
	return qualify(parser, read_scope(parser));
}

static const char *spell_leaf(struct decoration *parser, struct leaf leaf, const char *class,
			      const char *result)
{
	if (leaf.kind == LEAF_TEXT)
		return leaf.text;
	if (!class)
		return decoration_fail(parser);
	if (leaf.kind == LEAF_CONVERSION)
		return decoration_format(parser, "operator%s %s", leaf.text, result);
	return decoration_format(parser, "%s%s%s", leaf.kind == LEAF_DESTRUCTOR ? "~" : "", class,
				 leaf.text);
}

/* The outermost symbol's type is read only if the name needs it, so a new kind does no harm. */
static const char *read_symbol(struct decoration *parser, bool is_nested)
{
	if (!decoration_accept(parser, "?") || !decoration_descend(parser))
		return decoration_fail(parser);
	struct leaf leaf = read_leaf(parser);
	const char *class = decoration_has_more(parser) ? read_scope(parser) : NULL;
	const char *scopes = class ? qualify(parser, class) : "";
	bool needs_type = is_nested || leaf.kind == LEAF_CONVERSION;
	const char *result = needs_type ? decoration_symbol_type(parser) : "";

	parser->depth--;
	return decoration_format(parser, "%s%s%s", scopes, class ? "::" : "",
				 spell_leaf(parser, leaf, class, result));
}

static const char *read_whole(struct decoration *parser)
{
	if (decoration_accept(parser, "??_C@"))
		return "`string'";
	if (!decoration_accept(parser, "??_R0"))
		return read_symbol(parser, false);
	decoration_accept(parser, "?A");
	return decoration_format(parser, "%s `RTTI Type Descriptor'", decoration_type(parser));
}

char *undecorate(const char *decorated)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	struct decoration parser = { .in = cursor_over(decorated, strlen(decorated)),
				     .texts = texts };
	const char *name = read_whole(&parser);

	return parser.in.failed ? NULL : g_strdup(name);
}
