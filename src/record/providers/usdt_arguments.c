#include "record/providers/usdt_arguments.h"

/* A note has no names, and does not say what is text. These do; a star marks text. */
static const struct {
	const char *provider;
	const char *probe;
	const char *names[MOST_PROBE_ARGUMENTS];
} documented[] = {
	{ "python", "function__entry", { "*filename", "*function", "line" } },
	{ "python", "function__return", { "*filename", "*function", "line" } },
	{ "python", "line", { "*filename", "*function", "line" } },
	{ "python", "gc__start", { "generation" } },
	{ "python", "gc__done", { "collected" } },
	{ "python", "import__find__load__start", { "*module" } },
	{ "python", "import__find__load__done", { "*module", "found" } },
	{ "python", "audit", { "*event", "arguments" } },
};

static const char *documented_name(const struct usdt_probe *probe, unsigned index)
{
	for (size_t i = 0; i < G_N_ELEMENTS(documented); i++)
		if (g_str_equal(documented[i].provider, probe->provider) &&
		    g_str_equal(documented[i].probe, probe->name))
			return documented[i].names[index];
	return NULL;
}

/* The number of a register by any of its widths' names, as in rax, eax, al or r8d. */
static bool find_register(const char *name, uint8_t *number)
{
	static const char *const names[] = { " rax eax ax al ",	 " rdx edx dx dl ",
					     " rcx ecx cx cl ",	 " rbx ebx bx bl ",
					     " rsi esi si sil ", " rdi edi di dil ",
					     " rbp ebp bp bpl ", " rsp esp sp spl " };
	g_autofree char *word = g_strconcat(" ", name, " ", NULL);
	uint64_t numbered = *name == 'r' ? g_ascii_strtoull(name + 1, NULL, 10) : 0;

	*number = NO_REGISTER;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		*number = *name && strstr(names[i], word) ? (uint8_t)i : *number;
	if (numbered >= UNWIND_R8 && numbered < UNWIND_INSTRUCTION_POINTER)
		*number = (uint8_t)numbered;
	return !*name || *number != NO_REGISTER;
}

/* One of -4@$5, 8@%rax and 8@-16(%rbp,%rcx,8). The size is negative if it is signed. */
static bool parse_operand(const char *text, struct probe_argument *argument, int *size,
			  bool *is_real)
{
	g_autoptr(GRegex) pattern = g_regex_new(
		"^(?:(-?[1248])(f?)@)?(?:\\$(-?\\d+|0x[[:xdigit:]]+)|%(\\w+)|"
		"(-?\\d+|-?0x[[:xdigit:]]+|)\\((?:%(\\w+))?(?:,%(\\w+)(?:,([1248]))?)?\\))$",
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);

	if (!g_regex_match(pattern, text, 0, &match))
		return false;
	for (int i = 0; i <= 8; i++)
		g_ptr_array_add(groups, g_match_info_fetch(match, i) ?: g_strdup(""));
	char **part = (char **)groups->pdata;

	*size = (int)g_ascii_strtoll(part[1], NULL, 10) ?: 8;
	*is_real = *part[2] && ABS(*size) >= 4;
	*argument = (struct probe_argument){
		g_ascii_strtoll(*part[3] ? part[3] : part[5], NULL, 0),
		*part[3] || *part[4] ? ARGUMENT_VALUE : ARGUMENT_IN_MEMORY,
		.size = (uint8_t)ABS(*size),
		.scale = *part[8] ? (uint8_t)(*part[8] - '0') : 1,
	};
	return find_register(*part[4] ? part[4] : part[6], &argument->base) &&
	       find_register(part[7], &argument->index);
}

struct usdt_layout usdt_describe_arguments(const struct usdt_probe *probe, struct event_type *type)
{
	g_auto(GStrv) operands = g_strsplit(probe->arguments, " ", MOST_PROBE_ARGUMENTS + 1);
	struct usdt_layout layout = { 0 };
	unsigned text_count = 0;

	for (unsigned i = 0; i < MOST_PROBE_ARGUMENTS && operands[i]; i++) {
		struct probe_argument *argument = &layout.shape.arguments[layout.shape.count];
		const char *known = documented_name(probe, i);
		g_autofree char *numbered = g_strdup_printf("arg%u", i);
		g_autofree char *of_text = g_strconcat(numbered, "_text", NULL);
		bool is_text = known && *known == '*';
		bool is_real;
		int size;

		if (!parse_operand(operands[i], argument, &size, &is_real)) {
			layout.left_out += *operands[i] != '\0';
			continue;
		}
		argument->has_text =
			text_count < MOST_USDT_TEXTS && (known ? is_text : size == 8 && !is_real);
		text_count += argument->has_text;
		layout.sizes[layout.shape.count++] = is_text ? 0 : argument->size;
		if (!is_text)
			event_type_add_field(
				type, known ?: numbered,
				is_real ? argument->size == 4 ? VALUE_FLOAT : VALUE_DOUBLE
					: value_type_of_integer(argument->size, size < 0));
		if (argument->has_text)
			event_type_add_field(type, is_text ? known + 1 : of_text, VALUE_STRING);
	}
	return layout;
}
