/* A file operation is two records, its start and its end, which share the address of its request.
 */
#include "base/keyed.h"
#include "base/sorted.h"
#include "import/etl/code/stacks.h"
#include "import/etl/io/io.h"
#include "import/etl/io/status.h"
#include "import/etl/machine/paths.h"
#include "trace/io_words.h"

#define RESULT_NOT_SEEN INT64_MIN

enum {
	OPCODE_CREATE = 64,
	OPCODE_CLEANUP,
	OPCODE_CLOSE,
	OPCODE_READ,
	OPCODE_WRITE,
	OPCODE_SET,
	OPCODE_DELETE,
	OPCODE_RENAME,
	OPCODE_LIST,
	OPCODE_FLUSH,
	OPCODE_QUERY,
	OPCODE_CONTROL,
	OPCODE_END,
	OPCODE_NOTIFY,
	OPCODE_DELETE_PATH = 79,
	OPCODE_RENAME_PATH,
};

enum {
	CLASS_ALLOCATION = 19,
	CLASS_END_OF_FILE = 20,
};

static const struct operation {
	const char *op;
	const char *call;
	bool has_detail; /* a pointer's worth, and then a class of information */
} operations[OPCODE_RENAME_PATH + 1] = {
	[OPCODE_CREATE] = { "open", "Create" },
	[OPCODE_CLEANUP] = { "cleanup", "Cleanup" },
	[OPCODE_CLOSE] = { "close", "Close" },
	[OPCODE_READ] = { "read", "Read" },
	[OPCODE_WRITE] = { "write", "Write" },
	[OPCODE_SET] = { "set", "SetInfo", true },
	[OPCODE_DELETE] = { "delete", "Delete", true },
	[OPCODE_RENAME] = { "rename", "Rename", true },
	[OPCODE_LIST] = { "readdir", "DirEnum" },
	[OPCODE_FLUSH] = { "flush", "Flush" },
	[OPCODE_QUERY] = { "stat", "QueryInfo", true },
	[OPCODE_CONTROL] = { "control", "FSControl", true },
	[OPCODE_NOTIFY] = { "notify", "DirNotify" },
	[OPCODE_DELETE_PATH] = { "delete", "DeletePath", true },
	[OPCODE_RENAME_PATH] = { "rename", "RenamePath", true },
};

/* A create's disposition, by the top byte of its options. */
static const char *const dispositions[] = {
	"FILE_SUPERSEDE", "FILE_OPEN",	    "FILE_CREATE",
	"FILE_OPEN_IF",	  "FILE_OVERWRITE", "FILE_OVERWRITE_IF",
};

/* What all starts begin with, in an order that depends on the version. */
struct start {
	uint64_t request;
	uint64_t object;
	uint64_t key;
	uint64_t detail;
	uint32_t tid;
};

struct pending {
	int64_t values[EVENT_MAX_FIELDS];
	bool is_open;
};

struct file_ops {
	struct keyed pending;	   /* by request */
	struct keyed opened_paths; /* by file object */
	bool has_ends;
};

static void begin(struct import *import)
{
	import->file_ops = g_new(struct file_ops, 1);
	*import->file_ops = (struct file_ops){ keyed_new(sizeof(struct pending), NULL),
					       keyed_new(sizeof(uint32_t), NULL) };
}

static void survey_end(struct import *import, struct etl_record *record)
{
	import->file_ops->has_ends = true;
}

static struct start read_start(struct etl_record *record)
{
	struct start start = { etl_read_pointer(record) };

	if (record->version < 3)
		start.tid = (uint32_t)etl_read_pointer(record);
	start.object = etl_read_pointer(record);
	if (record->opcode != OPCODE_CREATE)
		start.key = etl_read_pointer(record);
	if (operations[record->opcode].has_detail)
		start.detail = etl_read_pointer(record);
	if (record->version >= 3)
		start.tid = cursor_le32(&record->payload);
	return start;
}

static uint32_t read_path(struct import *import, struct cursor *in)
{
	g_autofree char *nt_path = etl_text_of(etl_read_wide(in));
	g_autofree char *path = paths_for_people(import, nt_path);

	return trace_write_string(import->writer, path);
}

/* What follows the part that all starts have. */
static void read_particulars(struct import *import, struct etl_record *record,
			     const struct start *start, int64_t *values)
{
	struct cursor *in = &record->payload;
	uint8_t opcode = record->opcode;

	if (opcode == OPCODE_CREATE) {
		uint32_t disposition = cursor_le32(in) >> 24;

		cursor_le64(in);
		values[FILE_PATH] = read_path(import, in);
		if (disposition < G_N_ELEMENTS(dispositions))
			values[FILE_OPEN_FLAGS] =
				trace_write_word(import->writer, dispositions[disposition]);
	} else if (opcode == OPCODE_READ || opcode == OPCODE_WRITE) {
		values[FILE_BYTES] = values[FILE_REQUESTED] = cursor_le32(in);
	} else if (opcode == OPCODE_SET) {
		uint32_t class = cursor_le32(in);

		if (class != CLASS_END_OF_FILE && class != CLASS_ALLOCATION)
			return;
		values[IO_OP] = trace_write_word(
			import->writer, class == CLASS_END_OF_FILE ? "truncate" : "allocate");
		values[FILE_OFFSET] = (int64_t)start->detail;
	} else if (opcode >= OPCODE_DELETE_PATH) {
		cursor_le32(in);
		values[opcode == OPCODE_DELETE_PATH ? FILE_PATH : FILE_OTHER_PATH] =
			read_path(import, in);
	}
}

/* `given` is the path that the record itself has, if any. */
static uint32_t name_file(struct import *import, const struct etl_record *record,
			  const struct start *start, uint32_t given)
{
	uint32_t *opened = keyed_get(&import->file_ops->opened_paths, start->object, 0);
	uint32_t path = given ?: paths_find_file(import, start->key, record->time_ns);

	path = path ?: *opened;
	if (record->opcode == OPCODE_CREATE || record->opcode == OPCODE_CLOSE)
		*opened = given;
	return path ?: paths_write_file(import, start->key, record->time_ns);
}

static void write_without_end(struct import *import, struct pending *pending)
{
	if (!pending->is_open)
		return;
	if (import->file_ops->has_ends) {
		pending->values[FILE_BYTES] = 0;
		pending->values[FILE_ERROR] = trace_write_word(import->writer, OUTCOME_UNFINISHED);
	}
	trace_write_values(import->writer, EVENT_FILE_IO, pending->values);
	pending->is_open = false;
}

/* A delete or a rename is logged again with a path, under the same request. */
static bool is_repeat(const struct pending *pending, const struct pending *next)
{
	return pending->is_open && pending->values[IO_OP] == next->values[IO_OP] &&
	       pending->values[IO_TID] == next->values[IO_TID] &&
	       pending->values[FILE_CALL] != next->values[FILE_CALL];
}

static void convert_start(struct import *import, struct etl_record *record)
{
	struct file_ops *ops = import->file_ops;
	const struct operation *operation = &operations[record->opcode];
	bool has_offset = record->opcode == OPCODE_READ || record->opcode == OPCODE_WRITE;
	int64_t offset = has_offset ? (int64_t)cursor_le64(&record->payload) : NOT_APPLICABLE;
	struct start start = read_start(record);
	struct pending next = {
		{ record->time_ns, [IO_CPU] = record->cpu, [IO_TID] = start.tid,
		  [IO_STACK] = etl_stack_write_own(import, record, start.tid),
		  [IO_OP] = trace_write_word(import->writer, operation->op),
		  [FILE_CALL] = trace_write_word(import->writer, operation->call),
		  [FILE_OFFSET] = offset, [FILE_REQUESTED] = NOT_APPLICABLE,
		  [FILE_RESULT] = RESULT_NOT_SEEN },
		true,
	};
	int64_t *path = &next.values[FILE_PATH];

	read_particulars(import, record, &start, next.values);
	if (record->payload.failed)
		return;
	*path = name_file(import, record, &start, (uint32_t)*path);
	struct pending *pending = keyed_get(&ops->pending, start.request, 0);

	if (is_repeat(pending, &next)) {
		if (record->opcode >= OPCODE_DELETE_PATH) {
			pending->values[FILE_PATH] = *path;
			pending->values[FILE_OTHER_PATH] = next.values[FILE_OTHER_PATH];
		}
		return;
	}
	write_without_end(import, pending);
	*pending = next;
	if (!ops->has_ends && !operation->has_detail)
		write_without_end(import, pending);
}

static void convert_end(struct import *import, struct etl_record *record)
{
	struct pending *pending =
		keyed_find(&import->file_ops->pending, etl_read_pointer(record), 0);
	uint64_t moved = etl_read_pointer(record);
	uint32_t status = cursor_le32(&record->payload);

	if (record->payload.failed || !pending || !pending->is_open)
		return;
	int64_t *values = pending->values;

	values[IO_DURATION] = record->time_ns - values[EVENT_TIME];
	values[IO_STACK] =
		values[IO_STACK] ?: etl_stack_write_own(import, record, (uint32_t)values[IO_TID]);
	values[FILE_ERROR] = status_write_error(import->writer, status);
	values[FILE_BYTES] =
		values[FILE_ERROR] ? 0 : (int64_t)MIN(moved, (uint64_t)values[FILE_BYTES]);
	values[FILE_RESULT] = (int32_t)status < 0 ? (int32_t)status : values[FILE_BYTES];
	trace_write_values(import->writer, EVENT_FILE_IO, values);
	pending->is_open = false;
}

static void finish(struct import *import)
{
	FOR_EACH_IN(struct pending, pending, import->file_ops->pending.items)
		write_without_end(import, pending);
	keyed_clear(&import->file_ops->pending);
	keyed_clear(&import->file_ops->opened_paths);
	g_free(import->file_ops);
}

#define START(opcode, stack_flag)                                                                  \
	{                                                                                          \
		GROUP_FILE, opcode, opcode, NULL, convert_start, "FILE_IO_INIT", stack_flag        \
	}

static const struct hook hooks[] = {
	START(OPCODE_CREATE, "FileCreate"),
	START(OPCODE_CLEANUP, "FileCleanup"),
	START(OPCODE_CLOSE, "FileClose"),
	START(OPCODE_READ, "FileRead"),
	START(OPCODE_WRITE, "FileWrite"),
	START(OPCODE_SET, "FileSetInformation"),
	START(OPCODE_DELETE, "FileDelete"),
	START(OPCODE_RENAME, "FileRename"),
	START(OPCODE_LIST, "FileDirEnum"),
	START(OPCODE_FLUSH, "FileFlush"),
	START(OPCODE_QUERY, "FileQueryInformation"),
	START(OPCODE_CONTROL, "FileFSCTL"),
	START(OPCODE_NOTIFY, "FileDirNotify"),
	START(OPCODE_DELETE_PATH, "FileDelete"),
	START(OPCODE_RENAME_PATH, "FileRename"),
	{ GROUP_FILE, OPCODE_END, OPCODE_END, survey_end, convert_end, "FILE_IO", "FileOpEnd" },
	END_OF_HOOKS,
};

const struct area file_ops_area = { hooks, begin, .finish = finish };
