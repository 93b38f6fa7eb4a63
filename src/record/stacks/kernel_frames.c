#include "record/stacks/kernel_frames.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/id_map.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "symbols/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/kernel_symbols.h"

#define LIST_MODULES_EVERY_NS (100 * NS_PER_MS)
#define FIRST_RELOAD_AFTER_NS (NS_PER_S / 2)

struct kernel_frames {
	struct trace_writer *writer;
	struct kernel_symbols *symbols;
	struct kernel_symbols
		*listing; /* of the modules alone, which is quick to keep up to date */
	GThread *reload;  /* symbols take so long to read that the rings could fill meanwhile */
	int is_reloaded;
	int64_t next_listing_ns;
	int64_t next_reload_ns; /* for an address in no module, which may never have a symbol */
	int64_t reload_delay_ns;
	GHashTable *modules; /* ids, by name */
	struct id_map frames;
	uint32_t unknown_frame;
};

static struct kernel_symbols *read_symbols(void)
{
	return kernel_symbols_parse(file_read_text("/proc/kallsyms"),
				    file_read_text("/proc/modules"));
}

struct kernel_frames *kernel_frames_new(struct trace_writer *writer)
{
	struct kernel_frames *frames = g_new0(struct kernel_frames, 1);

	frames->writer = writer;
	frames->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	frames->symbols = read_symbols();
	frames->reload_delay_ns = FIRST_RELOAD_AFTER_NS;
	return frames;
}

void kernel_frames_free(struct kernel_frames *frames)
{
	if (frames->reload)
		kernel_symbols_free(g_thread_join(frames->reload));
	g_clear_pointer(&frames->listing, kernel_symbols_free);
	kernel_symbols_free(frames->symbols);
	g_hash_table_unref(frames->modules);
	id_map_clear(&frames->frames);
	g_free(frames);
}

static char *read_build_id(const char *module)
{
	g_autofree char *path =
		g_str_equal(module, KERNEL_MODULE_NAME)
			? g_strdup("/sys/kernel/notes")
			: g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", module);
	g_autofree char *notes = NULL;
	size_t size = 0;

	g_file_get_contents(path, &notes, &size, NULL);
	return elf_notes_build_id(cursor_over(notes, size));
}

static uint32_t module_id(struct kernel_frames *frames, const char *name)
{
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(frames->modules, name));

	if (!id) {
		g_autofree char *build_id = read_build_id(name);
		bool is_hidden = kernel_symbols_are_hidden(frames->symbols);

		id = trace_write_module(frames->writer,
					is_hidden ? MODULE_HIDDEN_KERNEL : MODULE_KERNEL, name,
					NULL, build_id);
		g_hash_table_insert(
			frames->modules, g_strdup(name),
			GUINT_TO_POINTER(trace_writer_pin(frames->writer, FIELD_MODULE, id)));
	}
	return id;
}

/* It has no address, since that would give away where the kernel is. */
static uint32_t unknown_frame(struct kernel_frames *frames)
{
	if (!frames->unknown_frame)
		frames->unknown_frame = trace_write_frame(
			frames->writer, module_id(frames, KERNEL_MODULE_NAME), 0, 0);
	return trace_writer_pin(frames->writer, FIELD_FRAME, frames->unknown_frame);
}

static void write_name(struct kernel_frames *frames, uint32_t frame, const char *symbol)
{
	g_autofree char *function = demangle(symbol);

	trace_write(frames->writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame,
		    [SYMBOL_FUNCTION] = trace_write_string(frames->writer, function));
}

static void *run_reload(void *is_done)
{
	struct kernel_symbols *symbols = read_symbols();

	g_atomic_int_set((int *)is_done, true);
	return symbols;
}

static void start_reload(struct kernel_frames *frames)
{
	if (frames->reload)
		return;
	frames->is_reloaded = false;
	frames->reload = thread_start(run_reload, &frames->is_reloaded);
}

static void list_modules(struct kernel_frames *frames)
{
	g_clear_pointer(&frames->listing, kernel_symbols_free);
	frames->listing = kernel_symbols_parse(NULL, file_read_text("/proc/modules"));
	frames->next_listing_ns = clock_now_ns() + LIST_MODULES_EVERY_NS;
}

/* If the address is in a module that is newer than the symbols, has those read again. */
static bool find_in_new_module(struct kernel_frames *frames, uint64_t address,
			       struct kernel_place *place)
{
	struct kernel_place known;

	if (!kernel_symbols_find_module(frames->listing, address, place) ||
	    (kernel_symbols_find_module(frames->symbols, address, &known) &&
	     g_str_equal(known.module, place->module)))
		return false;
	start_reload(frames);
	return true;
}

/* Names the frame if it was waiting for these symbols. False if its code has been unloaded. */
static bool renew_frame(struct kernel_frames *frames, const struct kernel_symbols *former,
			uint64_t address, uint32_t frame)
{
	struct kernel_place before, now;
	bool was_named = kernel_symbols_find(former, address, &before);

	if (!kernel_symbols_find(frames->symbols, address, &now))
		return !was_named && find_in_new_module(frames, address, &now);
	if (!was_named)
		write_name(frames, frame, now.function);
	return !was_named || g_str_equal(before.function, now.function);
}

static void finish_reload(struct kernel_frames *frames)
{
	AUTO(kernel_symbols) *former = frames->symbols;
	AUTO_ID_MAP known = frames->frames;

	frames->symbols = g_thread_join(take(frames->reload));
	frames->frames = (struct id_map){ 0 };
	list_modules(frames);
	for (size_t i = 0; i < known.capacity; i++) {
		const struct id_map_entry *entry = &known.entries[i];

		if (entry->id &&
		    renew_frame(frames, former, entry->wide - entry->narrow, entry->id))
			id_map_put(&frames->frames, entry->wide, entry->narrow, entry->id);
	}
}

void kernel_frames_catch_up(struct kernel_frames *frames, bool may_wait)
{
	while (frames->reload && (may_wait || g_atomic_int_get(&frames->is_reloaded)))
		finish_reload(frames);
}

/* In a new module, the place has no function until the reload has finished. */
static bool find_place(struct kernel_frames *frames, uint64_t address, struct kernel_place *place)
{
	if (kernel_symbols_find(frames->symbols, address, place))
		return true;
	if (kernel_symbols_are_hidden(frames->symbols))
		return false;
	int64_t now_ns = clock_now_ns();

	if (now_ns >= frames->next_listing_ns)
		list_modules(frames);
	if (find_in_new_module(frames, address, place))
		return true;
	if (now_ns >= frames->next_reload_ns) {
		frames->next_reload_ns = now_ns + frames->reload_delay_ns;
		frames->reload_delay_ns *= 4;
		start_reload(frames);
	}
	return false;
}

uint32_t kernel_frames_id(struct kernel_frames *frames, uint64_t address, bool is_return)
{
	uint32_t frame = id_map_get(&frames->frames, address, is_return);
	struct kernel_place place;

	if (frame)
		return frame;
	if (!address || !find_place(frames, address - is_return, &place))
		return unknown_frame(frames);
	frame = trace_write_frame(frames->writer, module_id(frames, place.module),
				  place.address + is_return, is_return ? FRAME_TRAIT_RETURN : 0);
	if (place.function)
		write_name(frames, frame, place.function);
	id_map_put(&frames->frames, address, is_return, frame);
	return trace_writer_pin(frames->writer, FIELD_FRAME, frame);
}

size_t kernel_frames_list(struct kernel_frames *frames, const __u64 *addresses, size_t count,
			  bool starts_at_return, uint32_t *ids)
{
	size_t listed = 0;

	for (size_t i = 0; i < count; i++)
		id_map_prefetch(&frames->frames, addresses[i], i > 0 || starts_at_return);
	for (size_t i = count; i-- > 0;) {
		uint32_t frame = kernel_frames_id(frames, addresses[i], i > 0 || starts_at_return);

		if (!listed || frame != frames->unknown_frame || frame != ids[listed - 1])
			ids[listed++] = frame;
	}
	return listed;
}

const struct kernel_symbols *kernel_frames_symbols(const struct kernel_frames *frames)
{
	return frames->symbols;
}
