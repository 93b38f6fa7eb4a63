#include "import/etl/code/spaces.h"

#include "base/keyed.h"
#include "base/sorted.h"
#include "base/text.h"
#include "import/etl/code/images.h"

struct change {
	uint64_t when; /* a time_key() */
	const struct life *life;
	bool is_removal;
};

struct space {
	GTree *lives; /* by address */
	uint32_t version;
	const struct life *latest; /* that a look-up found */
};

struct spaces {
	GArray *changes;
	size_t applied;
	uint32_t last_version;
	struct keyed by_pid;
	struct id_map frames;	     /* of images */
	struct id_map method_frames; /* by address and name */
	uint32_t jit_module;
};

static void clear_space(void *space)
{
	g_tree_unref(((struct space *)space)->lives);
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE((uintptr_t)a, (uintptr_t)b);
}

static void apply(struct spaces *spaces, const struct change *change)
{
	struct space *space = keyed_get(&spaces->by_pid, change->life->id, 0);
	void *address = (void *)(uintptr_t)change->life->address;

	space->lives = space->lives ?: g_tree_new(compare_addresses);
	space->version = ++spaces->last_version;
	space->latest = NULL;
	if (!change->is_removal)
		g_tree_replace(space->lives, address, (void *)change->life);
	else if (g_tree_lookup(space->lives, address) == change->life)
		g_tree_remove(space->lives, address);
}

/* Most are there from the start, and need no sorting. */
static void add_changes(struct import *import, const GArray *lives)
{
	FOR_EACH_IN(const struct life, life, lives) {
		struct change arrival = { time_key(life->from_ns), life };
		struct change removal = { time_key(life->to_ns) + 1, life, true };

		if (!life->size)
			continue;
		if (life->from_ns < import->span.from_ns)
			apply(import->spaces, &arrival);
		else
			g_array_append_val(import->spaces->changes, arrival);
		if (life->to_ns != NEVER_ENDS)
			g_array_append_val(import->spaces->changes, removal);
	}
}

static void prepare(struct import *import)
{
	import->spaces = g_new(struct spaces, 1);
	*import->spaces = (struct spaces){ g_array_new(false, false, sizeof(struct change)),
					   .by_pid = keyed_new(sizeof(struct space), clear_space) };
	add_changes(import, images_list(import));
	add_changes(import, images_list_methods(import));
	g_array_sort(import->spaces->changes, compare_by_start);
}

uint32_t spaces_version(struct import *import, uint32_t pid, int64_t time_ns)
{
	struct spaces *spaces = import->spaces;
	const struct change *changes = (const struct change *)spaces->changes->data;

	for (; spaces->applied < spaces->changes->len &&
	       changes[spaces->applied].when <= time_key(time_ns);
	     spaces->applied++)
		apply(spaces, &changes[spaces->applied]);
	const struct space *space = keyed_find(&spaces->by_pid, pid, 0);

	return space ? space->version : 0;
}

static bool holds(const struct life *life, uint64_t address)
{
	return life && address - life->address < life->size;
}

static const struct life *find_in(struct spaces *spaces, uint32_t pid, uint64_t address)
{
	struct space *space = keyed_find(&spaces->by_pid, pid, 0);

	if (!space || holds(space->latest, address))
		return space ? space->latest : NULL;
	GTreeNode *after = g_tree_upper_bound(space->lives, (void *)(uintptr_t)address);
	GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(space->lives);

	if (!node || !holds(g_tree_node_value(node), address))
		return NULL;
	return space->latest = g_tree_node_value(node);
}

static const struct life *find(struct spaces *spaces, uint32_t pid, uint64_t address)
{
	return find_in(spaces, pid, address) ?: pid ? find_in(spaces, 0, address) : NULL;
}

static uint32_t write_method_frame(struct import *import, const struct life *method,
				   uint64_t address, bool is_return)
{
	struct spaces *spaces = import->spaces;
	uint32_t key = method->name | is_return; /* a place among UTF-16 is even */
	uint32_t frame = id_map_get(&spaces->method_frames, address, key);

	if (frame)
		return frame;
	if (!spaces->jit_module)
		spaces->jit_module =
			trace_write_module(import->writer, MODULE_JIT, JIT_MODULE_NAME, NULL, NULL);
	frame = trace_write_frame(import->writer, spaces->jit_module, address,
				  is_return ? FRAME_TRAIT_RETURN : 0);
	trace_write(import->writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame,
		    [SYMBOL_FUNCTION] = images_write_method_name(import, method));
	id_map_put(&spaces->method_frames, address, key, frame);
	return frame;
}

uint32_t spaces_write_frame(struct import *import, uint32_t pid, uint64_t address, bool is_return)
{
	const struct life *life = find(import->spaces, pid, address - is_return);

	if (life && !life->module)
		return write_method_frame(import, life, address, is_return);
	uint32_t module = life ? life->module : 0;
	uint64_t offset = life ? address - life->address : address;
	uint32_t frame = id_map_get(&import->spaces->frames, offset, module << 1 | is_return);

	if (!frame) {
		frame = trace_write_frame(import->writer, module, offset,
					  is_return ? FRAME_TRAIT_RETURN : 0);
		id_map_put(&import->spaces->frames, offset, module << 1 | is_return, frame);
	}
	return frame;
}

const char *spaces_module_name(struct import *import, uint32_t pid, uint64_t address)
{
	const struct life *life = find(import->spaces, pid, address);

	return life && life->module
		       ? text_windows_base_name(import_text(import, life->identity ?: life->name))
		       : "";
}

static void finish(struct import *import)
{
	g_array_unref(import->spaces->changes);
	keyed_clear(&import->spaces->by_pid);
	id_map_clear(&import->spaces->frames);
	id_map_clear(&import->spaces->method_frames);
	g_free(import->spaces);
}

const struct area spaces_area = { .prepare = prepare, finish };
