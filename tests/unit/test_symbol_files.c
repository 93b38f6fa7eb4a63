#include "harness.h"
#include "symbols/demangle.h"
#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/symbol_file.h"

#define MODULE_LINE "MODULE Linux x86_64 20ad60b0b4c68177552708aa192e77390 app\n"

static void assert_name(const char *raw, enum name_style style, const char *expected)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(64);

	g_assert_cmpstr(plain_name_keep(texts, raw, style), ==, expected);
}

/* A name without a second spelling must stay as it is. */
static void assert_names(const char *const (*cases)[2], size_t count, enum name_style style)
{
	for (size_t i = 0; i < count; i++)
		assert_name(cases[i][0], style, cases[i][1] ?: cases[i][0]);
}

TEST(signatures_become_names, "/symbol-files/signatures")
{
	static const char *const cases[][2] = {
		{ "ns::f(int, void (*)(char)) const &", "ns::f" },
		{ "std::pair<int, char>* ns::make<int, char>(int)", "ns::make<int, char>" },
		{ "char *copy(char const*)", "copy" },
		{ "void (*signal(int, void (*)(int)))(int)", "signal" },
		{ "A::operator()(int) const", "A::operator()" },
		{ "A::operator()" },
		{ "bool operator< <int>(A<int>)", "operator< <int>" },
		{ "int call<&A::operator<, 2>(A)", "call<&A::operator<, 2>" },
		{ "void* operator new[](unsigned long)", "operator new[]" },
		{ "A::operator char const*() const", "A::operator char const*" },
		{ "int cooperator(int)", "cooperator" },
		{ "(anonymous namespace)::f(int) [clone .cold]", "(anonymous namespace)::f" },
		{ "(anonymous namespace)::f" },
		{ "A::f() const::{lambda(int)#1}::operator()(int) const",
		  "A::f() const::{lambda(int)#1}::operator()" },
		{ "non-virtual thunk to A::f(int)", "non-virtual thunk to A::f(int)" },
		{ "<fn() -> T as core::ops::Fn<(A, B)>>::call" },
		{ "main.(*Server).Serve" },
		{ "<.plt ELF section in app>" },
		{ "parse.isra.0", "parse" },
		{ "_ZN6shapes6SquareIiE4areaEi", "shapes::Square<int>::area" },
	};

	assert_names(cases, G_N_ELEMENTS(cases), NAMES_OF_UNIX);
}

TEST(windows_spellings_agree, "/symbol-files/spellings")
{
	static const char *const cases[][2] = {
		{ "public: virtual class B * __thiscall A<struct C, enum D>::f(int)const ",
		  "A<C,D>::f" },
		{ "static void `anonymous namespace'::f()", "`anonymous namespace'::f" },
		{ "(anonymous namespace)::f(int)", "`anonymous namespace'::f" },
		{ "A<`anonymous-namespace'::B const ,subclass >",
		  "A<`anonymous namespace'::B const,subclass >" },
		{ "void ns::`dynamic initializer for 'x''()", "ns::`dynamic initializer for 'x''" },
		{ "[thunk]:A::f`adjustor{8}' (int)", "A::f" },
		{ "<lambda_1>::operator void (__cdecl*)(int)() const",
		  "<lambda_1>::operator void (__cdecl*)(int)" },
		{ "<lambda_1>::operator void (__cdecl*)(int)" },
		{ "A::operator int (*)(char *)(void)", "A::operator int (*)(char *)" },
		{ "[COLD] System.Decimal..ctor(Int32[])", "System.Decimal..ctor" },
		{ "System.List`1[System.__Canon].Add(Int32 ByRef){shared}",
		  "System.List`1[System.__Canon].Add" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
		{ "vector@@16", "vector" },
		{ "_exit" },
	};

	assert_names(cases, G_N_ELEMENTS(cases), NAMES_OF_WINDOWS);
}

TEST(c_names_are_undecorated_on_x86, "/symbol-files/x86")
{
	static const char *const cases[][2] = {
		{ "_f", "f" },
		{ "__exit", "_exit" },
		{ "_Sleep@4", "Sleep" },
		{ "@fast@8", "fast" },
		{ "_ZwClose@4", "ZwClose" },
		{ "__ZN1a1bEv", "a::b" },
		{ "_Type.Run()", "_Type.Run" },
		{ "_" },
		{ "@8" },
	};

	assert_names(cases, G_N_ELEMENTS(cases), NAMES_OF_X86_LINKER);
}

TEST(cpp_names_are_undecorated, "/symbol-files/undecorate")
{
	static const char *const cases[][2] = {
		{ "?f@A@ns@@QEAAXH@Z", "ns::A::f" },
		{ "??0?$A@H@@QEAA@XZ", "A<int>::A<int>" },
		{ "??$?0N@A@@QEAA@N@Z", "A::A<double>" },
		{ "??_U@YAPEAX_K@Z", "operator new[]" },
		{ "??BA@@QEBAP6AXH@ZXZ", "A::operator void (__cdecl*)(int)" },
		{ "??__K_km@@YAN_K@Z", "operator \"\"_km" },
		{ "?f@?A0x1234abcd@ns@@YAXXZ", "ns::`anonymous namespace'::f" },
		{ "??R<lambda_1>@?0??go@@YAHH@Z@QEBA?A?<auto>@@XZ",
		  "`go'::`1'::<lambda_1>::operator()" },
		{ "?dtor$2@?0??f@A@@QEAAXXZ@4HA", "`A::f'::`1'::dtor$2" },
		{ "??__Ex@ns@@YAXXZ", "ns::`dynamic initializer for 'x''" },
		{ "??__F?x@A@@2HA@@YAXXZ", "`dynamic atexit destructor for 'A::x''" },
		{ "??$f@UA@ns@@U12@$0?0$$V@@YAXXZ", "f<ns::A,ns::A,-1>" },
		{ "??$f@$$A6AXPEAH0ZZ@@YAXXZ", "f<void __cdecl(int *,int *,...)>" },
		{ "??$f@AEAY02$$CBDPEQA@@H@@YAXXZ", "f<char const (&)[3],int A::*>" },
		{ "??$f@P8A@@EBAHXZ$1?g@@YAXXZ@@YAXXZ", "f<int (__cdecl A::*)(void) const,&g>" },
		{ "??$f@$H?g@A@@W7EAAXXZA@$MH04@@YAXXZ", "f<{A::g,0},5>" },
		{ "??_9A@@$BA@AA", "A::`vcall'" },
		{ "??_C@_01MCMALHOG@a?$AA@", "`string'" },
		{ "??_R0?AVA@@@8", "A `RTTI Type Descriptor'" },
		{ "??@0123456789abcdef0123456789abcdef@" },
		{ "??0@QEAA@XZ" },
		{ "?f@5@YAXXZ" },
		{ "?f@A" },
		{ "?" },
	};

	assert_names(cases, G_N_ELEMENTS(cases), NAMES_OF_WINDOWS);
}

static char *repeat(const char *start, const char *middle, size_t count, const char *end)
{
	GString *text = g_string_new(start);

	while (count--)
		g_string_append(text, middle);
	return g_string_free(g_string_append(text, end), false);
}

/* Adds A<X, X> again and again, where X is the one before. `a` is the reference to A. */
static char *double_itanium(const char *start, char a, const char *end)
{
	GString *text = g_string_new(start);

	for (const char *x = strchr(G_CSET_DIGITS G_CSET_A_2_Z, a) + 1; *x; x++)
		g_string_append_printf(text, "S%c_IS%c_S%c_E", a, *x, *x);
	return g_string_free(g_string_append(text, end), false);
}

static void assert_kept(const char *raw)
{
	g_autofree char *start = g_strndup(raw, LONGEST_FUNCTION_NAME);

	assert_name(raw, NAMES_OF_WINDOWS, start);
}

TEST(hostile_names_are_kept, "/symbol-files/hostile-names")
{
	g_autofree char *deep_type = repeat("??$f@", "PEA", 100000, "H@@YAXXZ");
	g_autofree char *deep_template = repeat("?", "?$", 100000, "f@");
	g_autofree char *deep_block = repeat("?f@", "?0??f@", 100000, "@9");
	g_autofree char *opening = repeat("??$f@", "U?$A@", 60, "H@@");
	g_autofree char *doubling = repeat(opening, "U1@@@", 59, "@@YAXXZ");
	g_autofree char *itanium = double_itanium("_Z1fI1AIiiE", '0', "Evv");
	g_autofree char *itanium_pack = double_itanium("_Z1fIDp1BI1AIiiE", '1', "EEvv");

	assert_kept(deep_type);
	assert_kept(deep_template);
	assert_kept(deep_block);
	assert_kept(doubling);
	assert_kept(itanium);
	assert_kept(itanium_pack);
	assert_kept("_RNvMINvC1a1fFGzzzzzzzzzz_EuEu1f");
}

static struct error *open_text(const char *text, struct symbol_file **out)
{
	g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));

	return symbol_file_open(bytes, out);
}

/* `expected` has `function source:line` for each level. */
static void assert_found(struct symbol_file *file, uint64_t address, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct symbol symbol;

	symbol_file_find(file, address, &symbol);
	for (unsigned i = 0; i < symbol.level_count; i++) {
		const struct symbol_level *level = &symbol.levels[i];

		g_string_append_printf(text, "%s%s", i ? " > " : "", level->function ?: "?");
		if (level->source || level->line)
			g_string_append_printf(text, " %s:%u", level->source ?: "?", level->line);
	}
	g_assert_cmpstr(text->str, ==, expected);
}

TEST(other_files_are_described, "/symbol-files/lookalikes")
{
	static const char *const cases[][2] = {
		{ "", "empty" },
		{ "\xef\xbb\xbf\r\n<!DOCTYPE HTML>", "an HTML page" },
		{ "BSJB\1", "a portable .NET PDB" },
		{ "Microsoft C/C++ program database 2.00\r\n", "a PDB 2.0" },
		{ "MODULE Linux x86", "cut short" },
		{ "MODULE Linux x86\n", "no valid id" },
		{ "MODULE Linux x86 ../.. app\n", "no valid id" },
		{ "hello", "neither a PDB nor a Breakpad file" },
	};
	struct symbol_file *file = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_fails_with(open_text(cases[i][0], &file), cases[i][1]);
	g_assert_null(file);
}

TEST(breakpad_records_are_read, "/symbol-files/breakpad")
{
	AUTO(symbol_file) *file = NULL;

	assert_ok(open_text("\xef\xbb\xbf" MODULE_LINE "INFO CODE_ID B060AD20\r\n"
			    "FILE 7 my app.cc\r\nFILE 2 list.h\r\n"
			    "INLINE_ORIGIN 0 List::size() const\r\nINLINE_ORIGIN 1 load(int)\r\n"
			    "FUNC m 2000 10 0 second()\r\n2000 8 30 7\r\n"
			    "FUNC 1000 40 0 first(int, char)\r\n"
			    "INLINE 0 11 7 0 1010 10 1030 4\r\nINLINE 1 5 2 1 1018 4\r\n"
			    "1000 10 10 7\r\n1010 8 4 2\r\n1018 4 2 2\r\n1030 4 6 2\r\n"
			    "PUBLIC m 800 0 start\r\nPUBLIC 800 0 alias\r\nPUBLIC 2000 0 shadow\r\n"
			    "PUBLIC 3000 0 last\r\nPUBLIC 3100 0 <unknown in app>\r\n"
			    "STACK CFI INIT 1000 40 .cfa: $rsp 8 +\r\n",
			    &file));
	g_assert_cmpstr(symbol_file_id(file), ==, "20AD60B0B4C68177552708AA192E77390");
	assert_found(file, 0x7ff, "?");
	assert_found(file, 0xfff, "start");
	assert_found(file, 0x100f, "first my app.cc:10");
	assert_found(file, 0x1010, "first my app.cc:11 > List::size list.h:4");
	assert_found(file, 0x101b, "first my app.cc:11 > List::size list.h:5 > load list.h:2");
	assert_found(file, 0x1020, "first");
	assert_found(file, 0x1033, "first my app.cc:11 > List::size list.h:6");
	assert_found(file, 0x1040, "?");
	assert_found(file, 0x2000, "second my app.cc:30");
	assert_found(file, 0x2010, "?");
	assert_found(file, 0x30ff, "last");
	assert_found(file, 0x3100, "?");
	g_assert_null(symbol_file_warning(file));
}

TEST(older_inline_records_are_read, "/symbol-files/breakpad-older")
{
	AUTO(symbol_file) *file = NULL;

	assert_ok(open_text(MODULE_LINE "FILE 0 app.c\nFILE 1 a.h\nFILE 2 b.h\n"
					"INLINE_ORIGIN 0 1 outer()\nINLINE_ORIGIN 1 -1 inner()\n"
					"FUNC 1000 20 0 main\n"
					"INLINE 0 11 0 1000 10\nINLINE 1 5 1 1000 4\n"
					"1000 10 2 2\n1010 10 12 0\n",
			    &file));
	assert_found(file, 0x1000, "main app.c:11 > outer a.h:5 > inner b.h:2");
}

TEST(inlined_calls_stop_at_the_deepest_level, "/symbol-files/breakpad-deep")
{
	g_autoptr(GString) text = g_string_new(MODULE_LINE "INLINE_ORIGIN 0 f\nFUNC 0 8 0 main\n");
	AUTO(symbol_file) *file = NULL;
	struct symbol symbol;

	for (unsigned depth = 0; depth < 2 * SYMBOL_MAX_LEVELS; depth++)
		g_string_append_printf(text, "INLINE %u %u 0 0 0 8\n", depth, depth);
	assert_ok(open_text(text->str, &file));
	symbol_file_find(file, 0, &symbol);
	g_assert_cmpuint(symbol.level_count, ==, SYMBOL_MAX_LEVELS);
	g_assert_cmpuint(symbol.levels[SYMBOL_MAX_LEVELS - 1].line, ==, SYMBOL_MAX_LEVELS - 1);
}

TEST(a_cut_breakpad_file_gives_no_wrong_name, "/symbol-files/breakpad-cut")
{
	const char *whole = MODULE_LINE "PUBLIC 100 0 start\nFUNC 200 10 0 parse_all\n";

	for (size_t size = strlen(MODULE_LINE "PUBLIC 100 0 start\nF"); size < strlen(whole);
	     size++) {
		g_autofree char *cut = g_strndup(whole, size);
		AUTO(symbol_file) *file = NULL;

		assert_ok(open_text(cut, &file));
		assert_found(file, 0x100, "start");
		assert_found(file, 0x200, "?");
		g_assert_cmpstr(symbol_file_warning(file), ==, "it is cut short");
	}
}

TEST(damaged_breakpad_records_are_skipped, "/symbol-files/breakpad-damaged")
{
	AUTO(symbol_file) *file = NULL;

	assert_ok(open_text(MODULE_LINE "FUNC 200 10 0 parse\n200 4 x 0\n204 4 9 3\n"
					"PUBLIC 2f0 0 before\nFUNC 3g0 10 0 lost\n208 4 77 0\n",
			    &file));
	assert_found(file, 0x200, "parse");
	assert_found(file, 0x204, "parse ?:9");
	assert_found(file, 0x208, "parse");
	assert_found(file, 0x300, "?");
	g_assert_cmpstr(symbol_file_warning(file), ==, "some of its records are damaged");
}
