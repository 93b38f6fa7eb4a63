#include "import/etl/machine/paths.h"

#include "base/sorted.h"
#include "trace/io_words.h"

/* A file can be read while it is being opened, and so before its name is logged. */
#define LONGEST_OPEN_NS NS_PER_S

enum {
	OPCODE_NAME = 0,
	OPCODE_CREATED = 32,
	OPCODE_DELETED = 35,
	OPCODE_RUNDOWN = 36,
	MOST_PREFIXES = 1024,
};

struct prefix {
	const char *nt;
	const char *dos;
};

/* Keys are reused. A name holds from when it is created, or until it is deleted or run down. */
struct naming {
	uint64_t key;
	int64_t time_ns;
	uint32_t raw_text;
	uint32_t string; /* the trace's, once it is used */
	uint8_t opcode;
};

struct paths {
	GArray *prefixes;
	GArray *namings;
};

static void add_prefix(struct import *import, const char *nt, const char *dos)
{
	GArray *prefixes = import->paths->prefixes;
	struct prefix prefix = { import_text(import, string_pool_intern(import->texts, nt)),
				 import_text(import, string_pool_intern(import->texts, dos)) };

	if (*nt && prefixes->len < MOST_PREFIXES)
		g_array_append_val(prefixes, prefix);
}

static void begin(struct import *import)
{
	import->paths = g_new(struct paths, 1);
	*import->paths = (struct paths){ g_array_new(false, false, sizeof(struct prefix)),
					 g_array_new(false, false, sizeof(struct naming)) };
	add_prefix(import, "\\??\\", "");
	add_prefix(import, "\\Device\\Mup\\", "\\\\");
}

static void survey_folders(struct import *import, struct etl_record *record)
{
	etl_read_wide(&record->payload);
	g_autofree char *windows = etl_text_of(etl_read_wide(&record->payload));
	g_autofree char *folder = g_strconcat(windows, "\\", NULL);

	if (*windows)
		add_prefix(import, "\\SystemRoot\\",
			   g_str_has_suffix(windows, "\\") ? windows : folder);
}

static void survey_volume(struct import *import, struct etl_record *record)
{
	g_autofree char *nt = etl_text_of(etl_read_wide(&record->payload));
	g_autofree char *dos = etl_text_of(etl_read_wide(&record->payload));

	add_prefix(import, nt, dos);
}

static void survey_name(struct import *import, struct etl_record *record)
{
	struct naming naming = { etl_read_pointer(record), record->time_ns,
				 .opcode = record->opcode };

	naming.raw_text = import_keep_raw(import, &record->payload, 1);
	if (!record->payload.failed)
		g_array_append_val(import->paths->namings, naming);
}

static int compare_namings(const void *a_pointer, const void *b_pointer)
{
	const struct naming *a = a_pointer;
	const struct naming *b = b_pointer;

	return COMPARE(a->key, b->key) ?: COMPARE(a->time_ns, b->time_ns);
}

static void prepare(struct import *import)
{
	g_array_sort(import->paths->namings, compare_namings);
}

char *paths_for_people(const struct import *import, const char *nt_path)
{
	const char *dos = "";
	size_t longest = 0;

	FOR_EACH_IN(const struct prefix, prefix, import->paths->prefixes) {
		size_t length = strlen(prefix->nt);
		/* Volume 1 is no prefix of volume 10. */
		if (length <= longest || g_ascii_strncasecmp(nt_path, prefix->nt, length) != 0 ||
		    (prefix->nt[length - 1] != '\\' && nt_path[length] && nt_path[length] != '\\'))
			continue;
		dos = prefix->dos;
		longest = length;
	}
	return g_strconcat(dos, nt_path + longest, NULL);
}

static uint32_t write_naming(struct import *import, struct naming *naming)
{
	if (!naming->string) {
		g_autofree char *nt_path = etl_text_of(import_raw(import, naming->raw_text));
		g_autofree char *path = paths_for_people(import, nt_path);

		naming->string = trace_write_string(import->writer, path);
	}
	return naming->string;
}

/* Failing a name that holds at the time, one that is created within `grace_ns` will do. */
static uint32_t write_name(struct import *import, uint64_t key, int64_t time_ns, int64_t grace_ns)
{
	GArray *namings = import->paths->namings;
	size_t place =
		sorted_count_before(namings, &(struct naming){ key, time_ns }, compare_namings);
	struct naming *all = (struct naming *)namings->data;
	struct naming *before = place && all[place - 1].key == key ? &all[place - 1] : NULL;
	struct naming *after = place < namings->len && all[place].key == key ? &all[place] : NULL;

	if (after && (after->opcode >= OPCODE_DELETED || after->time_ns == time_ns))
		return write_naming(import, after);
	if (before && before->opcode != OPCODE_DELETED)
		return write_naming(import, before);
	return after && after->time_ns - time_ns < grace_ns ? write_naming(import, after) : 0;
}

uint32_t paths_find_file(struct import *import, uint64_t key, int64_t time_ns)
{
	return write_name(import, key, time_ns, 0);
}

uint32_t paths_write_file(struct import *import, uint64_t key, int64_t time_ns)
{
	return write_name(import, key, time_ns, LONGEST_OPEN_NS)
		       ?: trace_write_word(import->writer, FILE_UNKNOWN);
}

static void finish(struct import *import)
{
	g_array_unref(import->paths->prefixes);
	g_array_unref(import->paths->namings);
	g_free(import->paths);
}

static const struct hook hooks[] = {
	{ GROUP_SYSTEM_FACTS, 33, 33, survey_folders },
	{ GROUP_SYSTEM_FACTS, 35, 35, survey_volume },
	{ GROUP_FILE, OPCODE_NAME, OPCODE_NAME, survey_name, NULL, "FILENAME" },
	{ GROUP_FILE, OPCODE_CREATED, OPCODE_CREATED, survey_name, NULL, "FILENAME" },
	{ GROUP_FILE, OPCODE_DELETED, OPCODE_RUNDOWN, survey_name, NULL, "FILENAME" },
	END_OF_HOOKS,
};

const struct area paths_area = { hooks, begin, prepare, finish };
