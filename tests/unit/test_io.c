/* Paths, extents, and a small story of one disk whose sums can be checked by hand. */
#include <stdio.h>

#include "harness.h"
#include "record/sources/io/extents.h"
#include "record/sources/io/paths.h"
#include "report/views.h"
#include "report/xperf/actions.h"

#define MS(ms) ((1000 + (ms)) * NS_PER_MS)
#define BYTES(text) cursor_over(text, sizeof(text) - 1)
#define DEVICE(major, minor) ((major) << 20 | (minor))

static void assert_path(struct path_parts parts, const char *expected)
{
	static const char list[] = "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
				   "22 21 8:2 /home/deep /deep rw - btrfs /dev/sda2 rw\n"
				   "23 21 8:2 /home /my\\040homes rw - btrfs /dev/sda2 rw\n";
	AUTO_FD file = harness_file(list, sizeof(list) - 1);
	g_autofree char *list_path = g_strdup_printf("/proc/self/fd/%d", file);
	struct mounts *mounts = mounts_new(list_path);
	g_autoptr(GString) path = g_string_new("stale");

	path_join(&parts, mounts, path);
	g_assert_cmpstr(path->str, ==, expected);
	mounts_free(mounts);
}

TEST(paths_are_joined, "/io/paths")
{
	assert_path((struct path_parts){ BYTES(""), BYTES("") }, "/");
	assert_path((struct path_parts){ BYTES(""), BYTES("c\0b\0a\0") }, "/a/b/c");
	assert_path((struct path_parts){ BYTES("./x//y/"), BYTES("a\0") }, "/a/x/y");
	assert_path((struct path_parts){ BYTES("../../../x"), BYTES("b\0a\0") }, "/x");
	assert_path((struct path_parts){ BYTES("link/../x"), BYTES("a\0") }, "/a/link/../x");
	assert_path((struct path_parts){ BYTES("/../etc"), BYTES("jail\0") }, "/jail/etc");
	assert_path((struct path_parts){ BYTES(""), BYTES("b\0a\0"), .is_cut = true }, ".../a/b");
}

TEST(paths_are_placed, "/io/mounts")
{
	assert_path((struct path_parts){ BYTES(""), BYTES("f\0"), .device = DEVICE(8, 1) }, "/f");
	assert_path(
		(struct path_parts){ BYTES(""), BYTES("f\0deep\0home\0"), .device = DEVICE(8, 2) },
		"/my homes/deep/f");
	assert_path((struct path_parts){ BYTES(""), BYTES("f\0homely\0"), .device = DEVICE(8, 2) },
		    "(8:2)/homely/f");
}

/* Against an array with an owner for each byte. */
TEST(extents_keep_every_byte, "/io/extents")
{
	g_autoptr(GRand) random = harness_random();
	struct extents *extents = extents_new(NS_PER_S);
	uint32_t owners[2][200] = { 0 };

	for (int step = 0; step < 20000; step++) {
		int space = g_rand_int_range(random, 0, 2);
		int start = g_rand_int_range(random, 0, 180);
		int bytes = g_rand_int_range(random, 1, 21);
		uint32_t tid = g_rand_int_range(random, 1, 4);
		bool is_adding = g_rand_boolean(random);
		struct extent extent = { space, start, bytes, step, start, .tid = tid };

		if (is_adding)
			extents_replace(extents, &extent);
		else
			extent = extents_take(extents, space, start, bytes);
		g_assert_true(extent.start == (uint64_t)start && extent.bytes > 0 &&
			      extent.bytes <= bytes);
		g_assert_true(!extent.tid || extent.file_offset == start);
		for (int at = start; at < start + extent.bytes; at++) {
			g_assert_true(is_adding || owners[space][at] == extent.tid);
			owners[space][at] = is_adding ? tid : 0;
		}
	}
	extents_add(extents, &(struct extent){ 7, 0, 10, NS_PER_S, .tid = 1 });
	extents_add(extents, &(struct extent){ 7, 10, 10, 3 * NS_PER_S, .tid = 2 });
	g_assert_cmpuint(extents_take(extents, 7, 0, 20).tid, ==, 0);
	g_assert_cmpuint(extents_take(extents, 7, 10, 10).tid, ==, 2);
	extents_free(extents);
}

static void transfer(struct trace_writer *writer, const char *op, const char *file, int queued_ms,
		     int issued_ms, int end_ms, bool is_merged)
{
	trace_write(
		writer, EVENT_DISK_IO, MS(queued_ms),
		MS(end_ms) - MS(queued_ms), [IO_TID] = 1, [IO_OP] = trace_write_string(writer, op),
		[TRANSFER_DISK] = trace_write_string(writer, "sda"), [TRANSFER_BYTES] = 4096,
		[TRANSFER_FILE] = trace_write_string(writer, file),
		[TRANSFER_QUEUED] = MS(issued_ms) - MS(queued_ms), [TRANSFER_DEPTH] = 1,
		[TRANSFER_IS_MERGED] = is_merged);
}

/*
 * The disk is busy from 2 to 14 ms, with a short read inside a long write, and again from 16 to 18.
 */
static struct model *story(void)
{
	AUTO_FD file = harness_file("", 0);
	AUTO(trace_writer) *writer = trace_writer_new(file);
	struct trace *trace;

	trace_write(writer, EVENT_SESSION, MS(0));
	trace_write(writer, EVENT_PROCESS_START, MS(-1), 1, trace_write_string(writer, "app"));
	trace_write(writer, EVENT_THREAD_START, MS(-1), 1, 0, 1);
	transfer(writer, "write", "/a", 1, 2, 14, false);
	transfer(writer, "write", "/b", 1, 2, 14, true);
	transfer(writer, "read", "/a", 5, 5, 6, false);
	transfer(writer, "read", "/b", 15, 16, 18, false);
	assert_ok(trace_writer_finish(writer, MS(20)));
	g_autoptr(GBytes) bytes = harness_read(file);

	assert_ok(trace_open_bytes(bytes, TRACE_CHECK_ALL, &trace));
	return model_new(trace, NULL);
}

TEST(a_disks_load, "/io/disk-view")
{
	AUTO(model) *model = story();
	const struct view *view;
	g_autofree char *text = NULL;
	size_t size;
	struct report_request request = { model,      "t",	EVERYTHING,
					  FORMAT_CSV, NO_LIMIT, open_memstream(&text, &size) };

	assert_ok(view_find("disk", &view));
	assert_ok(view_write(view, &request, &(struct view_options){ .step_ns = 10 * NS_PER_MS }));
	fclose(request.out);
	g_assert_cmpstr(
		text, ==,
		"time_ns,step_ns,disk,busy_percent,read_percent,write_percent,count,read_bytes,"
		"written_bytes,max_depth,p50_ns,p90_ns,p99_ns,max_ns\n"
		"0,10000000,sda,80.00,40.00,40.00,1,4096,0,1,1000000,1000000,1000000,1000000\n"
		"10000000,10000000,sda,60.00,20.00,40.00,2,4096,8192,1,3000000,13000000,13000000,13000000\n");
}

TEST(a_disks_transfers, "/io/diskio")
{
	AUTO(model) *model = story();
	g_autofree char *text = NULL;
	size_t size;
	struct action_request request = { model, "t", open_memstream(&text, &size),
					  .switches = SWITCH_OVERLAP, ALL_TIME };

	action_diskio(&request);
	fclose(request.out);
	g_assert_cmpstr(
		strstr(text, "Filename\n"), ==,
		"Filename\n"
		"  Write,       1000,      14000,      13000,       8000, 0x00001000, 0x0000000000,   3,"
		"    0,    0,    0,    0,    1,              app (   1),    0, /a\n"
		"   Read,       5000,       6000,       1000,       4000, 0x00001000, 0x0000000000,   3,"
		"    1,    1,    0,    1,    0,              app (   1),    0, /a\n");
}
