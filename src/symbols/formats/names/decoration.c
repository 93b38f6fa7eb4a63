#include "symbols/formats/names/decoration.h"

#include <inttypes.h>

enum {
	DEEPEST = 128,
	MOST_TEXT = 4 << 20, /* back references can double a name with every few bytes */
};

static const struct {
	const char *code;
	const char *name;
} operators[] = {
	{ "2", "operator new" },
	{ "3", "operator delete" },
	{ "4", "operator=" },
	{ "5", "operator>>" },
	{ "6", "operator<<" },
	{ "7", "operator!" },
	{ "8", "operator==" },
	{ "9", "operator!=" },
	{ "A", "operator[]" },
	{ "C", "operator->" },
	{ "D", "operator*" },
	{ "E", "operator++" },
	{ "F", "operator--" },
	{ "G", "operator-" },
	{ "H", "operator+" },
	{ "I", "operator&" },
	{ "J", "operator->*" },
	{ "K", "operator/" },
	{ "L", "operator%" },
	{ "M", "operator<" },
	{ "N", "operator<=" },
	{ "O", "operator>" },
	{ "P", "operator>=" },
	{ "Q", "operator," },
	{ "R", "operator()" },
	{ "S", "operator~" },
	{ "T", "operator^" },
	{ "U", "operator|" },
	{ "V", "operator&&" },
	{ "W", "operator||" },
	{ "X", "operator*=" },
	{ "Y", "operator+=" },
	{ "Z", "operator-=" },
	{ "_0", "operator/=" },
	{ "_1", "operator%=" },
	{ "_2", "operator>>=" },
	{ "_3", "operator<<=" },
	{ "_4", "operator&=" },
	{ "_5", "operator|=" },
	{ "_6", "operator^=" },
	{ "_U", "operator new[]" },
	{ "_V", "operator delete[]" },
	{ "__L", "operator co_await" },
	{ "__M", "operator<=>" },
	{ "_7", "`vftable'" },
	{ "_8", "`vbtable'" },
	{ "_9", "`vcall'" },
	{ "_A", "`typeof'" },
	{ "_B", "`local static guard'" },
	{ "_D", "`vbase destructor'" },
	{ "_E", "`vector deleting destructor'" },
	{ "_F", "`default constructor closure'" },
	{ "_G", "`scalar deleting destructor'" },
	{ "_H", "`vector constructor iterator'" },
	{ "_I", "`vector destructor iterator'" },
	{ "_J", "`vector vbase constructor iterator'" },
	{ "_K", "`virtual displacement map'" },
	{ "_L", "`eh vector constructor iterator'" },
	{ "_M", "`eh vector destructor iterator'" },
	{ "_N", "`eh vector vbase constructor iterator'" },
	{ "_O", "`copy constructor closure'" },
	{ "_R2", "`RTTI Base Class Array'" },
	{ "_R3", "`RTTI Class Hierarchy Descriptor'" },
	{ "_R4", "`RTTI Complete Object Locator'" },
	{ "_S", "`local vftable'" },
	{ "_T", "`local vftable constructor closure'" },
	{ "_X", "`placement delete closure'" },
	{ "_Y", "`placement delete[] closure'" },
	{ "__A", "`managed vector constructor iterator'" },
	{ "__B", "`managed vector destructor iterator'" },
	{ "__C", "`eh vector copy constructor iterator'" },
	{ "__D", "`eh vector vbase copy constructor iterator'" },
	{ "__G", "`vector copy constructor iterator'" },
	{ "__H", "`vector vbase copy constructor iterator'" },
	{ "__I", "`managed vector copy constructor iterator'" },
	{ "__J", "`local static thread guard'" },
};

const char *decoration_operator(struct decoration *parser)
{
	for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
		if (decoration_accept(parser, operators[i].code))
			return operators[i].name;
	return NULL;
}

const char *decoration_fail(struct decoration *parser)
{
	cursor_fail(&parser->in);
	return "";
}

const char *decoration_format(struct decoration *parser, const char *format, ...)
{
	va_list arguments;

	if (parser->in.failed)
		return "";
	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	g_ptr_array_add(parser->texts, text);
	parser->text_size += strlen(text) + 1;
	return parser->text_size > MOST_TEXT ? decoration_fail(parser) : text;
}

bool decoration_descend(struct decoration *parser)
{
	if (parser->depth == DEEPEST)
		decoration_fail(parser);
	parser->depth += !parser->in.failed;
	return !parser->in.failed;
}

/* A digit stands for 1 to 10. Other numbers are hexadecimal, in the letters A to P. */
const char *decoration_number(struct decoration *parser)
{
	const char *sign = decoration_accept(parser, "?") ? "-" : "";
	uint64_t value = 0;

	if (g_ascii_isdigit(decoration_peek(parser)))
		return decoration_format(parser, "%s%d", sign, cursor_u8(&parser->in) - '0' + 1);
	while (decoration_has_more(parser)) {
		unsigned digit = cursor_u8(&parser->in) - 'A';

		if (digit > 15)
			return decoration_fail(parser);
		value = value << 4 | digit;
	}
	return decoration_format(parser, "%s%" PRIu64, sign, value);
}
