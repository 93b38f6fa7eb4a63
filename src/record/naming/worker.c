#include "record/naming/worker.h"

#include "base/encode.h"
#include "base/packet.h"
#include "record/naming/protocol.h"
#include "record/naming/sandbox.h"
#include "symbols/debug_file.h"
#include "symbols/symbolizer.h"

/* A reply stops growing past these, with room left for one more name and path. */
enum {
	FULL_REPLY_BYTES = PACKET_MAX_BYTES / 2,
	MOST_SYMBOL_BYTES = PACKET_MAX_BYTES / 4
};

/* Takes `fds`. NULL if the file is no longer what the recorder saw. */
static struct symbolizer *open_module(struct cursor *in, uint64_t flags, const int *fds,
				      char **hash)
{
	AUTO(elf_file) *binary = elf_file_open(fds[0], ELF_ACCESS_MAP);
	AUTO_FD root = fds[1];
	uint64_t stamp = cursor_uleb(in);
	const char *path = cursor_string(in);

	if (!binary || elf_file_stamp(binary) != stamp)
		return NULL;
	if (!elf_file_build_id(binary) && !(flags & REQUEST_NAMES_ONLY))
		*hash = elf_file_hash(binary);
	struct elf_file *debug = debug_file_find(binary, path, root);

	return symbolizer_new(take(binary), debug,
			      flags & REQUEST_NAMES_ONLY ? SYMBOLS_NAMES_ONLY : SYMBOLS_WITH_LINES);
}

static void encode_symbol(GByteArray *reply, const struct symbol *symbol)
{
	g_autoptr(GByteArray) levels = g_byte_array_new();
	unsigned count = 0;

	for (; count < symbol->level_count && levels->len < MOST_SYMBOL_BYTES; count++) {
		const struct symbol_level *level = &symbol->levels[count];
		bool has_source = level->source && strlen(level->source) < PATH_MAX;

		encode_string(levels, level->function);
		encode_string(levels, has_source ? level->source : NULL);
		encode_uleb(levels, level->line);
	}
	encode_uleb(reply, symbol->is_made_up);
	encode_uleb(reply, count);
	g_byte_array_append(reply, levels->data, levels->len);
}

static GByteArray *answer(GHashTable *modules, struct cursor in, const int *fds)
{
	GByteArray *reply = g_byte_array_new();
	void *module = GSIZE_TO_POINTER(cursor_uleb(&in));
	uint64_t flags = cursor_uleb(&in);
	g_autofree char *hash = NULL;

	if (flags & (REQUEST_OPEN | REQUEST_CLOSE))
		g_hash_table_remove(modules, module);
	struct symbolizer *symbolizer = flags & REQUEST_OPEN ? open_module(&in, flags, fds, &hash)
							     : g_hash_table_lookup(modules, module);
	bool is_usable = symbolizer && !symbolizer_is_stale(symbolizer);

	if (symbolizer && (flags & REQUEST_OPEN))
		g_hash_table_insert(modules, module, symbolizer);
	encode_string(reply, hash);
	while (cursor_left(&in) && reply->len < FULL_REPLY_BYTES) {
		uint64_t address = cursor_uleb(&in);
		struct symbol symbol;

		symbol.level_count = 0;
		symbol.is_made_up = false;
		if (is_usable)
			symbolizer_find(symbolizer, address, &symbol);
		encode_symbol(reply, &symbol);
	}
	return reply;
}

void worker_run(void)
{
	GHashTable *modules =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbolizer_free);
	int fds[PACKET_MAX_FDS];

	close_range(STDERR_FILENO + 1, ~0U, 0);
	if (!sandbox_enter())
		_exit(1);
	for (;;) {
		g_autoptr(GBytes) request = packet_receive(STDIN_FILENO, fds);
		g_autoptr(GByteArray) reply =
			request ? answer(modules, cursor_over_bytes(request), fds) : NULL;

		if (!reply || !packet_send(STDIN_FILENO, reply, NULL, 0))
			_exit(0);
	}
}
