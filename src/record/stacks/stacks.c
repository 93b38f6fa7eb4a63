#include "record/stacks/stacks.h"

#include "base/clock.h"
#include "base/id_map.h"
#include "base/units.h"
#include "record/stacks/kernel_frames.h"
#include "unwind/unwinder.h"

/* The deepest real stack takes a millisecond or two. Crafted unwind rules could take seconds. */
#define LONGEST_WALK_NS (50 * NS_PER_MS)

enum {
	MOST_USER_FRAMES = 8192,
	FRAMES_PER_TIME_CHECK = 256,
	RECENT_STACKS = 64,
	MOST_RECENT_FRAMES = 256,
	CACHE_LINE_BYTES = 64,
	MOST_PREFETCHED_BYTES = 4096,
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

struct stacks {
	struct trace_writer *writer;
	struct namer *namer;
	struct kernel_frames *kernel;
	struct id_map frames; /* by address and module */
	bool is_hurried;
	struct recent_stack recent[RECENT_STACKS];
	struct unwound_frame unwound[MOST_USER_FRAMES];
};

struct stacks *stacks_new(struct trace_writer *writer, struct namer *namer)
{
	struct stacks *stacks = g_new0(struct stacks, 1);

	stacks->writer = writer;
	stacks->namer = namer;
	stacks->kernel = kernel_frames_new(writer);
	return stacks;
}

void stacks_free(struct stacks *stacks)
{
	kernel_frames_free(stacks->kernel);
	id_map_clear(&stacks->frames);
	g_free(stacks);
}

void stacks_hurry(struct stacks *stacks)
{
	stacks->is_hurried = true;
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

static uint32_t frame_id(struct stacks *stacks, struct process *process,
			 const struct sample_record *sample, const struct unwound_frame *unwound)
{
	struct module *module = frame_module(unwound);

	if (unwound->owner && !module)
		return jit_code_frame(process_jit(process, sample->tid), unwound->address,
				      unwound->is_return, (int64_t)sample->time_ns);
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
		namer_request(stacks->namer, module, sample->tid, frame,
			      address - unwound->is_return);
	return frame;
}

static void prefetch_frames(const struct stacks *stacks, size_t count)
{
	while (count--) {
		const struct module *module = frame_module(&stacks->unwound[count]);

		if (module)
			id_map_prefetch(&stacks->frames, frame_key(&stacks->unwound[count]),
					module->id);
	}
}

/* Returns `stack`, a root, with the first `count` of the unwound frames added. */
static uint32_t push_frames(struct stacks *stacks, struct process *process,
			    const struct sample_record *sample, uint32_t stack, size_t count)
{
	struct recent_stack *recent = &stacks->recent[sample->cpu % RECENT_STACKS];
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
		stack = frame.stack = trace_write_stack(stacks->writer, stack,
							frame_id(stacks, process, sample, unwound));
		if (depth < MOST_RECENT_FRAMES)
			recent->frames[depth] = frame;
	}
	return stack;
}

static struct snapshot snapshot_of(const struct sample_record *sample, size_t size)
{
	struct cursor in = cursor_over(sample + 1, size - sizeof(*sample));
	struct snapshot snapshot = {
		.registers.known = ALL_REGISTERS,
		.stack_top = sample->stack_top,
		.is_in_kernel = sample->kernel_frame_count > 0,
	};

	/* Another CPU wrote these bytes, and the walk would wait for each line in turn. */
	for (size_t at = 0; at < MIN(cursor_left(&in), MOST_PREFETCHED_BYTES);
	     at += CACHE_LINE_BYTES)
		__builtin_prefetch(in.at + at);
	memcpy(snapshot.registers.values, sample->registers, sizeof(sample->registers));
	for (size_t i = 0; i < G_N_ELEMENTS(sample->spans); i++) {
		const struct stack_span *span = &sample->spans[i];
		const uint8_t *bytes = cursor_bytes(&in, span->size);

		snapshot.copies[i] =
			(struct stack_copy){ span->address, bytes ? span->size : 0, bytes };
	}
	return snapshot;
}

static enum stack_root walk(struct stacks *stacks, struct process *process,
			    const struct sample_record *sample, size_t size, size_t *count)
{
	struct snapshot snapshot = snapshot_of(sample, size);
	struct code_map code = { find_code, &(struct walk_context){ process } };

	switch (unwind_stack(&snapshot, &code, stacks->unwound, MOST_USER_FRAMES, count)) {
	case UNWIND_WHOLE:
		return STACK_WHOLE;
	case UNWIND_NO_RULE:
		return STACK_CUT_NO_RULE;
	case UNWIND_OUT_OF_STACK:
		return sample->spans[0].is_short || sample->spans[1].is_short ? STACK_CUT_LIMIT
									      : STACK_CUT_LOST;
	default:
		return STACK_CUT_LIMIT;
	}
}

/* With no stack to walk, there is still the instruction that the thread was at. */
static enum stack_root take_address_only(struct stacks *stacks, struct process *process,
					 const struct sample_record *sample, size_t *count)
{
	uint64_t address = sample->registers[UNWIND_INSTRUCTION_POINTER];
	bool wants_no_stack = sample->user_state == USER_ADDRESS_ONLY;

	stacks->unwound[0] = (struct unwound_frame){ place_in(process, address).owner, address };
	*count = !(wants_no_stack && sample->kernel_frame_count);
	if (wants_no_stack)
		return STACK_NO_USER;
	return sample->user_state == USER_32_BIT ? STACK_CUT_NO_RULE : STACK_CUT_LOST;
}

uint32_t stacks_write(struct stacks *stacks, struct process *process,
		      const struct sample_record *sample, size_t size, bool *needs_more_stack)
{
	uint32_t stack = STACK_NO_USER;
	size_t count = 0;

	if (sample->user_state == USER_STACK && !stacks->is_hurried)
		stack = walk(stacks, process, sample, size, &count);
	else if (sample->user_state != USER_NONE)
		stack = take_address_only(stacks, process, sample, &count);
	*needs_more_stack = stack == STACK_CUT_LIMIT && sample->spans[0].size < MOST_STACK_BYTES;
	if (count)
		stack = push_frames(stacks, process, sample, stack, count);
	return kernel_frames_push(stacks->kernel, stack, sample->kernel_frames,
				  MIN(sample->kernel_frame_count, MOST_KERNEL_FRAMES));
}
