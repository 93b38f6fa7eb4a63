#include "base/files.h"
#include "harness.h"
#include "symbols/demangle.h"
#include "symbols/jit_symbols.h"
#include "symbols/kernel_symbols.h"

TEST(names_are_demangled, "/symbols/demangle")
{
	static const char *const cases[][2] = {
		{ "_ZN6shapes6SquareIiE4areaEi", "shapes::Square<int>::area" },
		{ "_ZN6shapes7measureEl.cold", "shapes::measure" },
		{ "_ZN3std2rt10lang_start17h5e1b2f6c7d8a9034E.llvm.123", "std::rt::lang_start" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
		{ "parse.constprop.0.isra.0", "parse" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "main.part", "main.part" },
		{ "_Znonsense", "_Znonsense" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = demangle(cases[i][0]);

		g_assert_cmpstr(name, ==, cases[i][1]);
	}
}

TEST(kernel_addresses_are_relative, "/symbols/kernel")
{
	AUTO(kernel_symbols) *symbols = kernel_symbols_parse(
		g_strdup("ffffffff9a000000 T _text\nffffffff9a000100 t __pfx_schedule\n"
			 "ffffffff9a000110 T __schedule_alias\nffffffff9a000110 T schedule\n"
			 "ffffffff9a000200 D jiffies\nffffffffc0001040 t dummy_xmit\t[dummy]\n"),
		g_strdup("dummy 16384 0 - Live 0xffffffffc0001000\n"));
	struct kernel_place place;

	g_assert_false(kernel_symbols_are_hidden(symbols));
	g_assert_true(kernel_symbols_find(symbols, 0xffffffff9a000220, &place));
	g_assert_cmpstr(place.module, ==, "vmlinux");
	g_assert_cmpstr(place.function, ==, "schedule");
	g_assert_cmphex(place.address, ==, 0x220);
	g_assert_true(kernel_symbols_find(symbols, 0xffffffffc0001050, &place));
	g_assert_cmpstr(place.module, ==, "dummy");
	g_assert_cmphex(place.address, ==, 0x50);
	g_assert_false(kernel_symbols_find(symbols, 0xffffffffc0005000, &place));
}

TEST(a_module_is_found_without_its_symbols, "/symbols/kernel-module")
{
	AUTO(kernel_symbols) *symbols =
		kernel_symbols_parse(NULL, g_strdup("dummy 4096 0 - Loading 0xffffffffc0003000\n"
						    "wide 16384 0 - Live 0xffffffffc0001000\n"));
	struct kernel_place place;

	g_assert_true(kernel_symbols_find_module(symbols, 0xffffffffc0003050, &place));
	g_assert_cmpstr(place.module, ==, "dummy");
	g_assert_null(place.function);
	g_assert_cmphex(place.address, ==, 0x50);
	g_assert_true(kernel_symbols_find_module(symbols, 0xffffffffc0002fff, &place));
	g_assert_cmpstr(place.module, ==, "wide");
	g_assert_false(kernel_symbols_find_module(symbols, 0xffffffffc0000fff, &place));
	g_assert_false(kernel_symbols_find_module(symbols, 0xffffffffc0005000, &place));
}

TEST(zero_addresses_mean_hidden, "/symbols/hidden-kernel")
{
	AUTO(kernel_symbols) *symbols = kernel_symbols_parse(
		g_strdup("0000000000000000 T _text\n0000000000000000 T schedule\n"), NULL);
	struct kernel_place place;

	g_assert_true(kernel_symbols_are_hidden(symbols));
	g_assert_false(kernel_symbols_find(symbols, 0xffffffff81000000, &place));
}

static const char *jit_name(const struct jit_symbols *symbols, uint64_t address)
{
	const struct jit_function *function = jit_symbols_find(symbols, address);

	return function ? function->name : NULL;
}

TEST(a_map_is_read_as_it_grows, "/symbols/perf-map")
{
	static const char first[] =
		"1000 100 JS:*old app.js:1\r\n\nnonsense\n0x2000 0x10 other\n1080 10";
	static const char second[] = "0 new\nffffffffffffffff 10 wraps\n";
	AUTO(jit_symbols) *symbols = jit_symbols_new();
	AUTO_FD fd = harness_file(first, strlen(first));

	g_assert_true(jit_symbols_read_map(symbols, fd));
	g_assert_cmpstr(jit_name(symbols, 0x10ff), ==, "JS:*old app.js:1");
	g_assert_cmpstr(jit_name(symbols, 0x1100), ==, NULL);
	g_assert_true(file_write_all(fd, second, strlen(second)));
	g_assert_true(jit_symbols_read_map(symbols, fd));
	g_assert_cmpstr(jit_name(symbols, 0x1000), ==, NULL);
	g_assert_cmpstr(jit_name(symbols, 0x1100), ==, "new");
	g_assert_cmpstr(jit_name(symbols, 0x2000), ==, "other");
	g_assert_false(jit_symbols_read_map(symbols, fd));
}

TEST(a_dump_is_read_up_to_a_time, "/symbols/jitdump")
{
	/* The header; a load of "f" at time 10; its move at time 20; a record of no size. */
	static const uint64_t dump[] = {
		0x14a695444, 40,
		0,	     0,
		0,	     UINT64_C(64) << 32,
		10,	     0,
		0x1000,	     0x1000,
		0x20,	     1,
		'f',	     UINT64_C(64) << 32 | 1,
		20,	     0,
		0x3000,	     0x1000,
		0x3000,	     0x20,
		1,	     0,
		0,
	};

	for (size_t size = 0; size <= sizeof(dump); size++) {
		AUTO(jit_symbols) *symbols = jit_symbols_new();
		AUTO_FD fd = harness_file(dump, size);

		jit_symbols_read_dump(symbols, fd, 15);
		g_assert_cmpstr(jit_name(symbols, 0x101f), ==, size >= 104 ? "f" : NULL);
		g_assert_cmpstr(jit_name(symbols, 0x3000), ==, NULL);
		jit_symbols_read_dump(symbols, fd, 25);
		g_assert_cmpstr(jit_name(symbols, 0x3000), ==, size >= 168 ? "f" : NULL);
	}
}
