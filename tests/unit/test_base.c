#include "base/cpu_list.h"
#include "base/cursor.h"
#include "base/encode.h"
#include "base/id_map.h"
#include "base/text.h"
#include "harness.h"
#include "record/flags.h"

TEST(times_are_read_as_typed, "/base/times")
{
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = {
		{ "1.5s", 1500000000 },
		{ "200ms", 200000000 },
		{ "300us", 300000 },
		{ "300µs", 300000 },
		{ " 2 MS ", 2000000 },
		{ ".1ms", 100000 },
		{ "0", 0 },
		{ "1m", 60000000000 },
	};
	int64_t ns;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		assert_ok(time_parse(cases[i].text, 0, &ns));
		g_assert_cmpint(ns, ==, cases[i].ns);
	}
	assert_fails_with(time_parse("5", 0, &ns), "no unit");
	assert_fails_with(time_parse("1,5s", 0, &ns), "not a time");
	assert_fails_with(time_parse("-1s", 0, &ns), "not a time");
	assert_fails_with(time_parse("1.2.3s", 0, &ns), "not a time");
	assert_fails_with(time_parse("99999999999999999999h", 0, &ns), "limit");
}

TEST(sizes_are_read_as_typed, "/base/sizes")
{
	static const char *const spellings[] = { "1536K", "1.5M", " 1.5 mb ", "1.5MiB" };
	static const char *const slips[] = {
		"", "M", "1,5M", "-1M", "1.2.3M", "0K", "1MM", "1e3K"
	};
	uint64_t bytes;

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		assert_ok(size_parse(spellings[i], &bytes));
		g_assert_cmpuint(bytes, ==, 3 << 19);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
		assert_fails_with(size_parse(slips[i], &bytes), "not a size");
	assert_fails_with(size_parse("16", &bytes), "no unit");
}

TEST(cursor_fails_at_the_end, "/base/cursor")
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	encode_uleb(bytes, UINT64_MAX);
	encode_le(bytes, 0x7e80, 2); /* -256 as a signed LEB128 */
	encode_string(bytes, "ab");
	encode_le(bytes, 1, 3);
	struct cursor in = cursor_over(bytes->data, bytes->len);

	g_assert_cmpuint(cursor_uleb(&in), ==, UINT64_MAX);
	g_assert_cmpint(cursor_sleb(&in), ==, -256);
	g_assert_cmpstr(cursor_string(&in), ==, "ab");
	g_assert_false(in.failed);
	g_assert_cmpuint(cursor_le32(&in), ==, 0);
	g_assert_true(in.failed);
}

TEST(id_map_keeps_all_keys, "/base/id-map")
{
	AUTO_ID_MAP map = { 0 };

	for (uint32_t i = 1; i <= 100000; i++)
		id_map_put(&map, (uint64_t)i << 32, i % 7, i);
	for (uint32_t i = 1; i <= 100000; i++) {
		g_assert_cmpuint(id_map_get(&map, (uint64_t)i << 32, i % 7), ==, i);
		g_assert_cmpuint(id_map_get(&map, (uint64_t)i << 32, 7), ==, 0);
	}
}

TEST(terminal_text_is_escaped, "/base/printable")
{
	g_autofree char *text = text_printable("é\n\x1b[2J\xe2\x80\xa8\xc3");

	g_assert_cmpstr(text, ==, "é\\n\\x1b[2J\\xe2\\x80\\xa8\\xc3");
}

TEST(cpu_lists_have_gaps, "/record/cpu-list")
{
	g_autoptr(GArray) cpus = cpu_list_parse("0,2-3");
	const uint32_t expected[] = { 0, 2, 3 };

	g_assert_cmpmem(cpus->data, cpus->len * sizeof(uint32_t), expected, sizeof(expected));
	g_assert_null(cpu_list_parse(""));
	g_assert_null(cpu_list_parse("3-1"));
	g_assert_null(cpu_list_parse("0-99999999"));
}

TEST(groups_name_what_is_left_out, "/record/flags")
{
	struct flag_set set = { 0 };

	assert_ok(flag_set_add_events(&set, "iotrace+Profile+cswitch+registry+Pool"));
	g_assert_cmpuint(set.events, ==,
			 FLAG_PROC_THREAD | FLAG_LOADER | FLAG_PROFILE | FLAG_CSWITCH |
				 FLAG_DISK_IO | FLAG_HARD_FAULTS);
	g_assert_cmpstr(set.left_out, ==, "REGISTRY+POOL");
	assert_ok(flag_set_add_stacks(&set, "0x0F2E+0x0524+ReadyThread"));
	g_assert_cmpuint(flag_set_settle(&set), ==, STACKS_READY_THREAD);
	g_assert_cmpuint(set.stacks, ==, STACKS_PROFILE | STACKS_CSWITCH);
	assert_fails_with(flag_set_add_events(&set, "PORFILE"), "did you mean PROFILE?");
	assert_fails_with(flag_set_add_events(&set, "latncy"), "did you mean Latency?");
	set.is_for_kernel = true;
	assert_fails_with(flag_set_add_events(&set, "zzzzzzzz"), "xlens providers");
	assert_fails_with(flag_set_add_events(&set, "Logger"), "write Logger:");
	set.is_for_kernel = false;
	assert_ok(flag_set_add_events(&set, "Logger"));
	g_assert_cmpstr(set.providers, ==, "Logger");
	g_free(set.providers);
	g_free(set.left_out);
}
