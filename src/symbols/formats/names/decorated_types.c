/* The types in a decorated name. They show only as templates' arguments and in conversions. */
#include "symbols/formats/names/decoration.h"

static const struct {
	const char *code;
	const char *name;
} built_in_types[] = {
	{ "C", "signed char" },
	{ "D", "char" },
	{ "E", "unsigned char" },
	{ "F", "short" },
	{ "G", "unsigned short" },
	{ "H", "int" },
	{ "I", "unsigned int" },
	{ "J", "long" },
	{ "K", "unsigned long" },
	{ "M", "float" },
	{ "N", "double" },
	{ "O", "long double" },
	{ "X", "void" },
	{ "_D", "__int8" },
	{ "_E", "unsigned __int8" },
	{ "_F", "__int16" },
	{ "_G", "unsigned __int16" },
	{ "_H", "__int32" },
	{ "_I", "unsigned __int32" },
	{ "_J", "__int64" },
	{ "_K", "unsigned __int64" },
	{ "_L", "__int128" },
	{ "_M", "unsigned __int128" },
	{ "_N", "bool" },
	{ "_P", "auto" },
	{ "_Q", "char8_t" },
	{ "_S", "char16_t" },
	{ "_T", "decltype(auto)" },
	{ "_U", "char32_t" },
	{ "_W", "wchar_t" },
	{ "$$T", "std::nullptr_t" },
};

static const struct {
	const char *code;
	const char *sign;
} pointers[] = {
	{ "P", "*" }, { "Q", "* const" },    { "R", "* volatile" }, { "S", "* const volatile" },
	{ "A", "&" }, { "B", "& volatile" }, { "$$Q", "&&" },	    { "$$R", "&& volatile" },
};

struct function_text {
	struct type_text result;
	const char *convention;
	const char *parameters; /* in brackets, and with the qualifiers of `this` */
};

static struct type_text read_type(struct decoration *parser);

static struct type_text simple_type(const char *name)
{
	return (struct type_text){ .left = name, .right = "" };
}

static const char *whole_text(struct decoration *parser, struct type_text type)
{
	return decoration_format(parser, "%s%s%s", type.left, *type.right == '[' ? " " : "",
				 type.right);
}

/* __ptr64, __restrict and __unaligned tell no two functions apart for a reader. */
static void skip_pointer_modifiers(struct decoration *parser)
{
	decoration_accept(parser, "E");
	decoration_accept(parser, "I");
	decoration_accept(parser, "F");
}

/* A to D; or Q to T, and then the class that a member belongs to. */
static const char *read_qualifiers(struct decoration *parser, const char **class)
{
	static const char *const qualifiers[] = { "", " const", " volatile", " const volatile" };
	char code = cursor_u8(&parser->in);

	if (code >= 'A' && code <= 'D')
		return qualifiers[code - 'A'];
	if (code < 'Q' || code > 'T' || !class)
		return decoration_fail(parser);
	*class = decoration_type_name(parser);
	return qualifiers[code - 'Q'];
}

/* A pointer's own code repeats its qualifiers. */
static struct type_text read_type_with(struct decoration *parser, const char *qualifiers)
{
	struct type_text type = read_type(parser);

	if (*qualifiers && !g_str_has_suffix(type.left, qualifiers))
		type.left = decoration_format(parser, "%s%s", type.left, qualifiers);
	return type;
}

static const char *read_convention(struct decoration *parser)
{
	/* Each has two letters, of which the second once meant exported. */
	static const char *const conventions[] = { "__cdecl",	 "__pascal",   "__thiscall",
						   "__stdcall",	 "__fastcall", "",
						   "__clrcall",	 "__eabi",     "__vectorcall",
						   "__swiftcall" };
	size_t index = (size_t)(cursor_u8(&parser->in) - 'A') / 2;

	return index < G_N_ELEMENTS(conventions) ? conventions[index] : decoration_fail(parser);
}

static const char *read_parameter(struct decoration *parser)
{
	struct back_references *earlier = &parser->earlier;
	const uint8_t *start = parser->in.at;

	if (g_ascii_isdigit(decoration_peek(parser)))
		return earlier->types[cursor_u8(&parser->in) - '0'] ?: decoration_fail(parser);
	const char *type = decoration_type(parser);

	if (parser->in.at - start > 1 && earlier->type_count < BACK_REFERENCES)
		earlier->types[earlier->type_count++] = type;
	return type;
}

static const char *read_parameters(struct decoration *parser)
{
	const char *list = "";

	if (decoration_accept(parser, "X"))
		return "void";
	while (decoration_has_more(parser)) {
		if (decoration_accept(parser, "Z"))
			return decoration_format(parser, "%s%s...", list, *list ? "," : "");
		list = decoration_format(parser, "%s%s%s", list, *list ? "," : "",
					 read_parameter(parser));
	}
	return list;
}

static const char *read_this_qualifiers(struct decoration *parser)
{
	skip_pointer_modifiers(parser);
	const char *reference = decoration_accept(parser, "G")	 ? " &"
				: decoration_accept(parser, "H") ? " &&"
								 : "";

	return decoration_format(parser, "%s%s", read_qualifiers(parser, NULL), reference);
}

static struct function_text read_function(struct decoration *parser, bool has_this)
{
	const char *qualifiers = has_this ? read_this_qualifiers(parser) : "";
	struct function_text function = { .convention = read_convention(parser) };

	if (decoration_accept(parser, "@")) /* a constructor or a destructor */
		function.result = simple_type("");
	else if (decoration_accept(parser, "?"))
		function.result = read_type_with(parser, read_qualifiers(parser, NULL));
	else
		function.result = read_type(parser);
	const char *parameters = read_parameters(parser);
	bool is_noexcept = decoration_accept(parser, "_E");

	if (!is_noexcept && !decoration_accept(parser, "Z"))
		decoration_fail(parser);
	function.parameters = decoration_format(parser, "(%s)%s%s", parameters, qualifiers,
						is_noexcept ? " noexcept" : "");
	return function;
}

static struct type_text read_function_type(struct decoration *parser, bool has_this)
{
	struct function_text function = read_function(parser, has_this);

	return (struct type_text){
		decoration_format(parser, "%s %s", function.result.left, function.convention),
		decoration_format(parser, "%s%s", function.parameters, function.result.right),
	};
}

static struct type_text read_function_pointer(struct decoration *parser, const char *class,
					      const char *sign)
{
	struct function_text function = read_function(parser, class != NULL);
	const char *scope = class ? decoration_format(parser, " %s::", class) : "";

	return (struct type_text){
		decoration_format(parser, "%s (%s%s%s", function.result.left, function.convention,
				  scope, sign),
		decoration_format(parser, ")%s%s", function.parameters, function.result.right),
		.is_pointer = true,
	};
}

static struct type_text read_pointer(struct decoration *parser, const char *sign)
{
	const char *class = NULL;

	if (decoration_accept(parser, "6"))
		return read_function_pointer(parser, NULL, sign);
	if (decoration_accept(parser, "8"))
		return read_function_pointer(parser, decoration_type_name(parser), sign);
	skip_pointer_modifiers(parser);
	struct type_text target = read_type_with(parser, read_qualifiers(parser, &class));
	bool is_array = *target.right == '[';

	return (struct type_text){
		decoration_format(parser, "%s %s%s%s%s", target.left, is_array ? "(" : "",
				  class ?: "", class ? "::" : "", sign),
		decoration_format(parser, "%s%s", is_array ? ")" : "", target.right),
		.is_pointer = true,
	};
}

static struct type_text read_array(struct decoration *parser)
{
	uint64_t rank = g_ascii_strtoull(decoration_number(parser), NULL, 10);
	const char *bounds = "";

	for (uint64_t i = 0; i < rank && !parser->in.failed; i++)
		bounds = decoration_format(parser, "%s[%s]", bounds, decoration_number(parser));
	struct type_text element = read_type(parser);

	return (struct type_text){ element.left,
				   decoration_format(parser, "%s%s", bounds, element.right) };
}

static struct type_text read_any_type(struct decoration *parser)
{
	/* A union, a struct, a class, an enum, an alias, and a placeholder such as <auto>. */
	static const char *const named[] = { "T", "U", "V", "W4", "$$Y", "?" };

	for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
		if (decoration_accept(parser, named[i]))
			return simple_type(decoration_type_name(parser));
	for (size_t i = 0; i < G_N_ELEMENTS(built_in_types); i++)
		if (decoration_accept(parser, built_in_types[i].code))
			return simple_type(built_in_types[i].name);
	for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++)
		if (decoration_accept(parser, pointers[i].code))
			return read_pointer(parser, pointers[i].sign);
	if (decoration_accept(parser, "Y"))
		return read_array(parser);
	if (decoration_accept(parser, "$$A6"))
		return read_function_type(parser, false);
	if (decoration_accept(parser, "$$A8@@"))
		return read_function_type(parser, true);
	if (decoration_accept(parser, "$$B"))
		return read_type(parser);
	if (decoration_accept(parser, "$$C"))
		return read_type_with(parser, read_qualifiers(parser, NULL));
	return simple_type(decoration_fail(parser));
}

static struct type_text read_type(struct decoration *parser)
{
	if (!decoration_descend(parser))
		return simple_type("");
	struct type_text type = read_any_type(parser);

	parser->depth--;
	return type;
}

const char *decoration_type(struct decoration *parser)
{
	return whole_text(parser, read_type(parser));
}

static const char *skip_variable(struct decoration *parser)
{
	const char *class;

	if (read_type(parser).is_pointer)
		skip_pointer_modifiers(parser);
	read_qualifiers(parser, &class);
	return "";
}

/* The thunks that find `this` through a virtual base, and those that call through a vtable. */
static const char *read_virtual_thunk(struct decoration *parser)
{
	if (decoration_accept(parser, "B")) {
		decoration_number(parser);
		cursor_u8(&parser->in);
		read_convention(parser);
		return "";
	}
	size_t offsets = decoration_accept(parser, "R") ? 4 : 2;

	cursor_u8(&parser->in); /* its access */
	while (offsets--)
		decoration_number(parser);
	return whole_text(parser, read_function(parser, true).result);
}

const char *decoration_symbol_type(struct decoration *parser)
{
	enum {
		PLAIN,
		STATIC,
		VIRTUAL,
		ADJUSTOR,
		MEMBER_KINDS
	};

	decoration_accept(parser, "$$J0"); /* extern "C" */
	char code = cursor_u8(&parser->in);

	if (code >= '0' && code <= '4')
		return skip_variable(parser);
	if (code == '8' || code == '9') /* it has no type */
		return "";
	if (code == '$')
		return read_virtual_thunk(parser);
	if (code < 'A' || code > 'Z')
		return decoration_fail(parser);
	/* Each level of access has two letters for each kind. Y and Z are for free functions. */
	int kind = code >= 'Y' ? STATIC : (code - 'A') / 2 % MEMBER_KINDS;

	if (kind == ADJUSTOR)
		decoration_number(parser);
	return whole_text(parser, read_function(parser, kind != STATIC).result);
}
