#include "import/looks.h"

#define MAGIC(text) text, sizeof(text) - 1
#define UNPACK "unpack it first"

/* clang-format off */
static const struct look {
	const char *magic;
	size_t size;
	const char *what;
	const char *remedy;
} looks[] = {
	{ MAGIC("PERFILE2"), "a perf.data file", "record with `xlens record` instead" },
	{ MAGIC("ElfFile\0"), "a Windows event log (.evtx)", "xlens reads Windows' traces (.etl), not its logs" },
	{ MAGIC("Microsoft C/C++ "), "a PDB", "give its folder with --symbols" },
	{ MAGIC("MODULE "), "a Breakpad symbol file", "give its folder with --symbols" },
	{ MAGIC("Nettrace"), "a .NET EventPipe trace (.nettrace)" },
	{ MAGIC("\x14\0\0\0!FastSerialization"), "PerfView's index of a trace (.etlx)", "open the .etl beside it" },
	{ MAGIC("\x17\x08" "Dtracing"), "a trace-cmd trace" },
	{ MAGIC("\xd0\xcf\x11\xe0"), "a compound file, such as an old .diagsession", "unpack the .etl from it with 7z" },
	{ MAGIC("\x28\xb5\x2f\xfd"), "a zstd file", UNPACK },
	{ MAGIC("\x1f\x8b"), "a gzip file", UNPACK },
	{ MAGIC("\xfd" "7zXZ"), "an xz file", UNPACK },
	{ MAGIC("BZh"), "a bzip2 file", UNPACK },
	{ MAGIC("7z\xbc\xaf"), "a 7-Zip archive", UNPACK },
	{ MAGIC("Rar!"), "a RAR archive", UNPACK },
	{ MAGIC("PK\5\6"), "an empty zip" },
	{ MAGIC("\x7f" "ELF"), "a Linux program or library", "record it with `xlens record -- PROGRAM`" },
	{ MAGIC("MZ"), "a Windows program or library" },
	{ MAGIC("MDMP"), "a Windows crash dump" },
	{ MAGIC("PAGEDU"), "a Windows crash dump" },
	{ MAGIC("version https://git-lfs"), "a Git LFS pointer", "fetch the file with `git lfs pull`" },
	{ MAGIC("BeginHeader"), "xperf's text dump of a trace", "open the .etl itself" },
	{ MAGIC("<"), "XML or HTML" },
	{ MAGIC("{"), "JSON" },
	{ MAGIC("\xff\xfe"), "text in UTF-16" },
};
/* clang-format on */

static struct look find_look(struct cursor start)
{
	size_t size = cursor_left(&start);
	const char *text = (const char *)start.at;
	const char *end;

	for (size_t i = 0; i < G_N_ELEMENTS(looks); i++)
		if (size >= looks[i].size && memcmp(text, looks[i].magic, looks[i].size) == 0)
			return looks[i];
	if (cursor_is_zeros(start))
		return (struct look){ .what = "zeros", "its copy may not have finished" };
	/* The last character may be cut in two. */
	g_utf8_validate_len(text, size, &end);
	return (struct look){ .what = end > text && end + 4 > text + size ? "text" : NULL };
}

struct error *looks_refuse(struct cursor start)
{
	struct look look = find_look(start);
	struct error *error =
		error_new(ERROR_FAILED, "not an xlens trace or a Windows .etl trace%s%s",
			  look.what ? ": it looks like " : "", look.what ?: "");

	return look.remedy ? error_advise(error, "%s", look.remedy) : error;
}
