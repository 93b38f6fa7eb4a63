#include "record/stacks/user_stacks.h"

#include "base/clock.h"
#include "base/id_map.h"
#include "base/units.h"

/* The deepest real stack takes a millisecond or two. Crafted unwind rules could take seconds. */
#define LONGEST_WALK_NS (50 * NS_PER_MS)

enum {
	MOST_USER_FRAMES = 8192,
	FRAMES_PER_TIME_CHECK = 256,
	RECENT_STACKS = 64,
	MOST_RECENT_FRAMES = 256,
};

struct walk_context {
	const struct process *process;
	unsigned look_ups;
	int64_t deadline_ns; /* in this thread's CPU time */
};

/* A frame of a recent stack, and the id of that stack as far as this frame. */
struct recent_frame {
	uint64_t key;
	uint32_t module;
	uint32_t stack;
};

/*
 * A CPU's next stack mostly starts as its last one did. Comparing the two saves most look-ups in
 * the large maps, each of which misses the cache.
 */
struct recent_stack {
	uint32_t root;
	uint32_t count;
	struct recent_frame frames[MOST_RECENT_FRAMES]; /* outermost first */
};

struct user_stacks {
	struct trace_writer *writer;
	struct namer *namer;
	struct id_map frames; /* by address and module */
	struct recent_stack recent[RECENT_STACKS];
	struct unwound_frame unwound[MOST_USER_FRAMES];
};

struct user_stacks *user_stacks_new(struct trace_writer *writer, struct namer *namer)
{
	struct user_stacks *stacks = g_new0(struct user_stacks, 1);

	stacks->writer = writer;
	stacks->namer = namer;
	return stacks;
}

void user_stacks_free(struct user_stacks *stacks)
{
	id_map_clear(&stacks->frames);
	g_free(stacks);
}

static uint64_t module_address(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->module_address;
}

static struct code_place place_in(const struct process *process, uint64_t address)
{
	struct mapping *mapping = process ? address_space_find(process->space, address) : NULL;

	if (!mapping)
		return (struct code_place){ 0 };
	return (struct code_place){
		.owner = mapping,
		.rules = mapping->module ? mapping->module->rules : NULL,
		.address = module_address(mapping, address),
	};
}

static struct code_place find_code(void *context, uint64_t address)
{
	struct walk_context *walk = context;

	if (++walk->look_ups % FRAMES_PER_TIME_CHECK == 0) {
		int64_t now_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

		walk->deadline_ns = walk->deadline_ns ?: now_ns + LONGEST_WALK_NS;
		if (now_ns > walk->deadline_ns)
			return (struct code_place){ 0 };
	}
	return place_in(walk->process, address);
}

/* The frame's address in its module, with its traits in the lowest bits. */
static uint64_t frame_key(const struct unwound_frame *unwound)
{
	uint64_t address = unwound->owner ? module_address(unwound->owner, unwound->address)
					  : unwound->address;

	return address << FRAME_TRAIT_BITS | (unwound->is_return ? FRAME_TRAIT_RETURN : 0) |
	       (unwound->is_guessed ? FRAME_TRAIT_GUESSED : 0);
}

static struct module *frame_module(const struct unwound_frame *unwound)
{
	return unwound->owner ? ((const struct mapping *)unwound->owner)->module : NULL;
}

static uint32_t frame_id(struct user_stacks *stacks, struct stack_owner owner,
			 const struct unwound_frame *unwound)
{
	struct module *module = frame_module(unwound);

	if (unwound->owner && !module)
		return jit_code_frame(process_jit(owner.process, owner.event->tid),
				      unwound->address, unwound->is_return,
				      (int64_t)owner.event->time_ns);
	uint64_t key = frame_key(unwound);
	uint64_t address = key >> FRAME_TRAIT_BITS;
	uint32_t module_id = module ? module->id : 0;
	uint32_t frame = id_map_get(&stacks->frames, key, module_id);

	if (frame)
		return frame;
	frame = trace_write_frame(stacks->writer, module_id, address,
				  key % (1 << FRAME_TRAIT_BITS));
	id_map_cache(&stacks->frames, key, module_id, frame);
	if (module && module->unsaved_image) {
		trace_write_module_image(stacks->writer, module_id, module->unsaved_image);
		g_clear_pointer(&module->unsaved_image, g_bytes_unref);
	}
	if (module && module->file)
		namer_request(stacks->namer, module, owner.event->tid, frame,
			      address - unwound->is_return);
	return frame;
}

static void prefetch_frames(const struct user_stacks *stacks, size_t count)
{
	while (count--) {
		const struct module *module = frame_module(&stacks->unwound[count]);

		if (module)
			id_map_prefetch(&stacks->frames, frame_key(&stacks->unwound[count]),
					module->id);
	}
}

uint32_t user_stacks_write(struct user_stacks *stacks, struct stack_owner owner,
			   enum stack_root root, struct user_walk walk)
{
	uint32_t stack = root;
	size_t count = walk.count;
	struct recent_stack *recent = &stacks->recent[owner.event->cpu % RECENT_STACKS];
	size_t comparable = recent->root == stack ? recent->count : 0;

	recent->root = stack;
	recent->count = (uint32_t)MIN(count, MOST_RECENT_FRAMES);
	for (size_t depth = 0; depth < count; depth++) {
		const struct unwound_frame *unwound = &stacks->unwound[count - 1 - depth];
		const struct module *module = frame_module(unwound);
		struct recent_frame frame = { frame_key(unwound), module ? module->id : 0 };

		/* In JIT code the same address can be another function by now. */
		if (depth < comparable && module && recent->frames[depth].key == frame.key &&
		    recent->frames[depth].module == frame.module) {
			stack = recent->frames[depth].stack;
			continue;
		}
		if (comparable)
			prefetch_frames(stacks, count - depth);
		comparable = 0;
		stack = frame.stack =
			trace_write_stack(stacks->writer, stack, frame_id(stacks, owner, unwound));
		if (depth < MOST_RECENT_FRAMES)
			recent->frames[depth] = frame;
	}
	return stack;
}

struct user_walk user_stacks_walk(struct user_stacks *stacks, struct stack_owner owner,
				  const struct snapshot *snapshot)
{
	struct code_map code = { find_code, &(struct walk_context){ owner.process } };
	struct user_walk walk = { 0 };

	walk.end = unwind_stack(snapshot, &code, stacks->unwound, MOST_USER_FRAMES, &walk.count);
	for (size_t i = 0; snapshot->inputs && i < walk.count; i++)
		walk.has_jit_code |= stacks->unwound[i].owner && !frame_module(&stacks->unwound[i]);
	return walk;
}

void user_stacks_start_at(struct user_stacks *stacks, struct user_walk *walk, uint64_t address)
{
	size_t first = 0;

	while (first < walk->count && stacks->unwound[first].address != address)
		first++;
	if (first == walk->count)
		return;
	walk->count -= first;
	memmove(stacks->unwound, stacks->unwound + first, walk->count * sizeof(*stacks->unwound));
}

uint32_t user_stacks_write_address(struct user_stacks *stacks, struct stack_owner owner,
				   enum stack_root root, uint64_t address)
{
	stacks->unwound[0] =
		(struct unwound_frame){ place_in(owner.process, address).owner, address };
	return user_stacks_write(stacks, owner, root, (struct user_walk){ .count = 1 });
}

void user_stacks_forget(struct user_stacks *stacks, const struct definition_set *kept)
{
	definition_set_prune(kept, FIELD_FRAME, &stacks->frames);
	for (size_t i = 0; i < RECENT_STACKS; i++)
		stacks->recent[i].count = 0;
}
