#include "record/stacks/kernel_frames.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/id_map.h"
#include "base/text.h"
#include "base/units.h"
#include "symbols/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/kernel_symbols.h"

#define FIRST_RELOAD_AFTER_NS (NS_PER_S / 2)

struct kernel_frames {
	struct trace_writer *writer;
	struct kernel_symbols *symbols;
	int64_t reload_ns; /* an unknown address may be in a new module, but reading is slow */
	int64_t reload_delay_ns;
	GHashTable *modules; /* ids, by name */
	struct id_map frames;
	uint32_t unknown_frame;
};

static void load_symbols(struct kernel_frames *frames)
{
	g_clear_pointer(&frames->symbols, kernel_symbols_free);
	id_map_clear(&frames->frames);
	frames->symbols = kernel_symbols_parse(file_read_text("/proc/kallsyms"),
					       file_read_text("/proc/modules"));
	frames->reload_ns = clock_now_ns() + frames->reload_delay_ns;
	frames->reload_delay_ns = frames->reload_delay_ns * 4 ?: FIRST_RELOAD_AFTER_NS;
}

struct kernel_frames *kernel_frames_new(struct trace_writer *writer)
{
	struct kernel_frames *frames = g_new0(struct kernel_frames, 1);

	frames->writer = writer;
	frames->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	load_symbols(frames);
	return frames;
}

void kernel_frames_free(struct kernel_frames *frames)
{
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

static bool find_place(struct kernel_frames *frames, uint64_t address, struct kernel_place *place)
{
	if (kernel_symbols_find(frames->symbols, address, place))
		return true;
	if (kernel_symbols_are_hidden(frames->symbols) || clock_now_ns() < frames->reload_ns)
		return false;
	load_symbols(frames);
	return kernel_symbols_find(frames->symbols, address, place);
}

uint32_t kernel_frames_id(struct kernel_frames *frames, uint64_t address, bool is_return)
{
	uint32_t frame = id_map_get(&frames->frames, address, is_return);
	struct kernel_place place;

	if (frame)
		return frame;
	if (!address || !find_place(frames, address - is_return, &place))
		return unknown_frame(frames);
	g_autofree char *function = demangle(place.function);

	frame = trace_write_frame(frames->writer, module_id(frames, place.module),
				  place.address + is_return, is_return ? FRAME_TRAIT_RETURN : 0);
	trace_write(frames->writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame,
		    [SYMBOL_FUNCTION] = trace_write_string(frames->writer, function));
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
