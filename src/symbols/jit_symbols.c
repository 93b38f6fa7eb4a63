#include "symbols/jit_symbols.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/sorted.h"
#include "symbols/demangle.h"

enum {
	MOST_FUNCTION_BYTES = 64 << 20, /* held for one process */
	MAP_BLOCK_BYTES = 256 << 10,
	MAP_TAIL_BYTES = 64,
	DUMP_RECORDS_PER_READ = 4096,

	DUMP_MAGIC = 0x4a695444,
	DUMP_HEADER_SIZE = 40,
	DUMP_USES_CPU_COUNTER = 1,
	RECORD_HEADER_SIZE = 16,
	RECORD_LOAD = 0,
	RECORD_MOVE = 1,
};

struct jit_symbols {
	GTree *functions; /* by start; they never overlap */
	size_t held_bytes;
	uint32_t last_serial;
	off_t map_offset;
	uint8_t map_tail[MAP_TAIL_BYTES]; /* what was last read, up to `map_offset` */
	off_t dump_offset;
	bool dump_has_own_clock;
};

static int compare_starts(const void *a, const void *b, void *unused)
{
	(void)unused;
	return compare_by_start(a, b);
}

struct jit_symbols *jit_symbols_new(void)
{
	struct jit_symbols *symbols = g_new0(struct jit_symbols, 1);

	symbols->functions = g_tree_new_full(compare_starts, NULL, g_free, NULL);
	return symbols;
}

void jit_symbols_free(struct jit_symbols *symbols)
{
	g_tree_unref(symbols->functions);
	g_free(symbols);
}

/* The last function that starts at or before `address`. */
static struct jit_function *floor_function(const struct jit_symbols *symbols, uint64_t address)
{
	GTreeNode *above = g_tree_upper_bound(symbols->functions, &address);
	GTreeNode *node =
		above ? g_tree_node_previous(above) : g_tree_node_last(symbols->functions);

	return node ? g_tree_node_key(node) : NULL;
}

const struct jit_function *jit_symbols_find(const struct jit_symbols *symbols, uint64_t address)
{
	const struct jit_function *function = floor_function(symbols, address);

	return function && address < function->end ? function : NULL;
}

static size_t function_bytes(const char *name)
{
	return sizeof(struct jit_function) + strnlen(name, LONGEST_FUNCTION_NAME) + 1;
}

static void add_function(struct jit_symbols *symbols, uint64_t start, uint64_t size,
			 const char *name)
{
	size_t bytes = function_bytes(name);
	struct jit_function *old;

	if (start + size <= start || !*name)
		return;
	struct jit_function *function = g_malloc(bytes);

	*function = (struct jit_function){ start, start + size, ++symbols->last_serial };
	g_strlcpy(function->name, name, bytes - sizeof(*function));
	while ((old = floor_function(symbols, function->end - 1)) && old->end > start) {
		symbols->held_bytes -= function_bytes(old->name);
		g_tree_remove(symbols->functions, old);
	}
	if (symbols->held_bytes + bytes > MOST_FUNCTION_BYTES) {
		g_free(function);
		return;
	}
	symbols->held_bytes += bytes;
	g_tree_insert(symbols->functions, function, NULL);
}

/* "START SIZE name", the numbers in hexadecimal */
static void parse_map_line(struct jit_symbols *symbols, char *line)
{
	uint64_t start = strtoull(line, &line, 16);
	uint64_t size = strtoull(line, &line, 16);

	if (g_ascii_isspace(*line))
		add_function(symbols, start, size, g_strstrip(line));
}

static void read_tail(const struct jit_symbols *symbols, int fd, uint8_t *tail)
{
	off_t size = MIN(symbols->map_offset, MAP_TAIL_BYTES);

	memset(tail, 0, MAP_TAIL_BYTES);
	(void)!pread(fd, tail, (size_t)size, symbols->map_offset - size);
}

bool jit_symbols_read_map(struct jit_symbols *symbols, int fd)
{
	uint8_t tail[MAP_TAIL_BYTES];
	struct stat status;

	if (fstat(fd, &status) < 0)
		return false;
	read_tail(symbols, fd, tail);
	/* A JVM writes its map anew on each request. */
	if (memcmp(tail, symbols->map_tail, sizeof(tail)) != 0)
		symbols->map_offset = 0;
	if (status.st_size <= symbols->map_offset)
		return false;
	g_autofree char *block = g_malloc(MAP_BLOCK_BYTES);
	ssize_t size = pread(fd, block, MAP_BLOCK_BYTES, symbols->map_offset);
	char *line = block;

	/* A last line without its newline is still being written, unless it is absurdly long. */
	for (char *end; size > 0 && (end = memchr(line, '\n', (size_t)(block + size - line)));) {
		*end = '\0';
		parse_map_line(symbols, line);
		line = end + 1;
	}
	off_t taken = line == block && size == MAP_BLOCK_BYTES ? size : line - block;

	symbols->map_offset += taken;
	read_tail(symbols, fd, symbols->map_tail);
	return taken > 0;
}

static bool read_dump_header(struct jit_symbols *symbols, int fd)
{
	uint8_t bytes[DUMP_HEADER_SIZE];
	struct cursor in = cursor_over(bytes, sizeof(bytes));

	if (pread(fd, bytes, sizeof(bytes), 0) != sizeof(bytes) || cursor_le32(&in) != DUMP_MAGIC)
		return false;
	cursor_le32(&in); /* version */
	symbols->dump_offset = cursor_le32(&in);
	cursor_bytes(&in, 20); /* machine, padding, pid, time */
	symbols->dump_has_own_clock = cursor_le64(&in) & DUMP_USES_CPU_COUNTER;
	return symbols->dump_offset >= DUMP_HEADER_SIZE;
}

static void apply_record(struct jit_symbols *symbols, uint32_t type, struct cursor in)
{
	cursor_bytes(&in, 16); /* pid, tid, and an address that repeats the next */
	uint64_t address = cursor_le64(&in);

	if (type == RECORD_LOAD) {
		uint64_t size = cursor_le64(&in);

		cursor_le64(&in); /* index */
		if (!in.failed)
			add_function(symbols, address, size, (const char *)in.at);
	} else if (type == RECORD_MOVE) {
		const struct jit_function *moved = jit_symbols_find(symbols, address);
		uint64_t new_address = cursor_le64(&in);
		uint64_t size = cursor_le64(&in);

		if (moved && !in.failed)
			add_function(symbols, new_address, size, moved->name);
	}
}

bool jit_symbols_read_dump(struct jit_symbols *symbols, int fd, uint64_t until_ns)
{
	uint8_t bytes[64 + LONGEST_FUNCTION_NAME + 1];
	unsigned count = 0;

	if (symbols->dump_offset < DUMP_HEADER_SIZE && !read_dump_header(symbols, fd))
		return false;
	for (; count < DUMP_RECORDS_PER_READ; count++) {
		ssize_t got = pread(fd, bytes, sizeof(bytes) - 1, symbols->dump_offset);
		struct cursor in = cursor_over(bytes, (size_t)MAX(got, 0));
		uint32_t type = cursor_le32(&in);
		uint32_t size = cursor_le32(&in);
		uint64_t time_ns = cursor_le64(&in);
		size_t wanted = MIN(size, sizeof(bytes) - 1);

		if (size < RECORD_HEADER_SIZE || got < (ssize_t)wanted ||
		    (time_ns > until_ns && !symbols->dump_has_own_clock))
			break;
		bytes[wanted] = 0; /* ends a name that is too long, or has no end */
		apply_record(symbols, type, cursor_slice(&in, wanted - RECORD_HEADER_SIZE));
		symbols->dump_offset += size;
	}
	return count > 0;
}
