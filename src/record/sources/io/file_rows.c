/* A call's operations on files. */
#include <fcntl.h>

#include "record/sources/io/call_rows.h"
#include "trace/io_words.h"

G_STATIC_ASSERT(NO_OFFSET == NOT_APPLICABLE && NO_SIZE == NOT_APPLICABLE);

static const char *const op_words[OP_COUNT] = {
	[OP_OPEN] = "open",	  [OP_CLOSE] = "close",	      [OP_READ] = "read",
	[OP_WRITE] = "write",	  [OP_FLUSH] = "flush",	      [OP_DELETE] = "delete",
	[OP_RENAME] = "rename",	  [OP_TRUNCATE] = "truncate", [OP_ALLOCATE] = "allocate",
	[OP_CREATE] = "create",	  [OP_SET] = "set",	      [OP_LOCK] = "lock",
	[OP_STAT] = "stat",	  [OP_ACCESS] = "access",     [OP_READLINK] = "readlink",
	[OP_READDIR] = "readdir", [OP_MAP] = "map",	      [OP_ADVISE] = "advise",
};

#define OPEN_FLAG(name)                                                                            \
	{                                                                                          \
		name, "|" #name                                                                    \
	}

/* One that includes another comes before it. */
static const struct {
	unsigned bits;
	const char *name;
} open_flags[] = {
	OPEN_FLAG(O_CREAT),	OPEN_FLAG(O_EXCL),  OPEN_FLAG(O_TRUNC),	  OPEN_FLAG(O_APPEND),
	OPEN_FLAG(O_SYNC),	OPEN_FLAG(O_DSYNC), OPEN_FLAG(O_DIRECT),  OPEN_FLAG(O_TMPFILE),
	OPEN_FLAG(O_DIRECTORY), OPEN_FLAG(O_PATH),  OPEN_FLAG(O_NOATIME),
};

/* Those that bear on what I/O is done. */
static uint32_t describe_open_flags(struct trace_writer *writer, uint64_t flags)
{
	static const char *const modes[] = { "O_RDONLY", "O_WRONLY", "O_RDWR", "O_ACCMODE" };
	char text[256];

	g_strlcpy(text, modes[flags & O_ACCMODE], sizeof(text));
	for (size_t i = 0; i < G_N_ELEMENTS(open_flags); i++) {
		if ((flags & open_flags[i].bits) != open_flags[i].bits)
			continue;
		flags &= ~(uint64_t)open_flags[i].bits;
		g_strlcat(text, open_flags[i].name, sizeof(text));
	}
	return trace_write_string(writer, text);
}

static void write_row(const struct finished_call *call, struct names *names, enum call_op op,
		      bool is_second)
{
	const struct call_detail *detail = call->detail;
	const struct file_use *use = &detail->files[is_second];
	int64_t result = call->event->call.result;
	bool moves_bytes = op == OP_READ || op == OP_WRITE || op == OP_READDIR;

	if (!use->name)
		return;
	trace_write(
		call->writer, EVENT_FILE_IO,
		CALL_ROW(call, trace_write_word(call->writer, op_words[op])),
		[FILE_CALL] = call->name, [FILE_PATH] = names_string(names, use->name),
		[FILE_OFFSET] = MAX((int64_t)use->offset, NOT_APPLICABLE),
		[FILE_BYTES] = moves_bytes ? MAX(result, 0) : 0,
		[FILE_REQUESTED] = MAX(detail->size, NOT_APPLICABLE),
		[FILE_RESULT] = op == OP_MAP ? MIN(result, 0) : result, [FILE_ERROR] = call->error,
		[FILE_OTHER_PATH] = names_string(names, detail->files[!is_second].name),
		[FILE_OPEN_FLAGS] =
			op == OP_OPEN ? describe_open_flags(call->writer, detail->open_flags) : 0,
		[FILE_IS_DELETED] = use->is_deleted);
}

void call_write_file_rows(const struct finished_call *call, struct names *names)
{
	enum call_op op = call->event->call.op;

	write_row(call, names, op == OP_COPY ? OP_READ : op, false);
	if (op == OP_COPY)
		write_row(call, names, OP_WRITE, true);
}
