#include "unwind/unwinder.h"

#include "unwind/expression.h"

enum {
	SP = UNWIND_STACK_POINTER,
	FP = UNWIND_FRAME_POINTER,
	IP = UNWIND_INSTRUCTION_POINTER,
	/*
	 * A frame pointer further above the stack pointer than a stack is long is something else.
	 */
	LARGEST_STACK = 8 << 20,
};

struct walk {
	const struct snapshot *snapshot;
	const struct code_map *code;
	struct registers registers;
	bool is_return;
	bool came_by_frame_pointer;
	enum unwind_end end; /* set by the step that fails */
};

static bool stop(struct walk *walk, enum unwind_end end)
{
	walk->end = end;
	return false;
}

static struct code_place find_code(const struct walk *walk, uint64_t address)
{
	return walk->code->find(walk->code->context, address);
}

/* Sets `origin` as struct walk_inputs has them. */
static bool apply_rule(const struct walk *walk, const struct rule *rule,
		       const uint64_t *frame_address, uint64_t *value, uint64_t *origin)
{
	switch (rule->kind) {
	case RULE_AT_OFFSET:
	case RULE_IS_OFFSET:
		if (!frame_address)
			return false;
		*value = *frame_address + (uint64_t)rule->offset;
		break;
	case RULE_IN_REGISTER:
		if (!snapshot_use_register(walk->snapshot, &walk->registers, rule->source, value))
			return false;
		*value += (uint64_t)rule->offset;
		break;
	case RULE_AT_EXPRESSION:
	case RULE_IS_EXPRESSION:
		if (!expression_evaluate(cursor_over(rule->expression, rule->expression_size),
					 walk->snapshot, &walk->registers, frame_address, value))
			return false;
		break;
	default:
		return false;
	}
	bool is_saved = rule->kind == RULE_AT_OFFSET || rule->kind == RULE_AT_EXPRESSION;

	*origin = is_saved ? *value : ORIGIN_NOTED;
	return !is_saved || snapshot_read(walk->snapshot, *value, value);
}

/* Only now, since every rule speaks of the registers as the callee had them. */
static void note_origins(struct walk_inputs *inputs, uint32_t changed, const uint64_t *origins)
{
	inputs->origins[SP] = ORIGIN_NOTED;
	for (; changed; changed &= changed - 1)
		inputs->origins[__builtin_ctz(changed)] = origins[__builtin_ctz(changed)];
	inputs_use_register(inputs, SP);
	inputs_use_register(inputs, IP);
}

static bool step_by_rules(struct walk *walk, const struct frame_rules *rules)
{
	struct registers caller = walk->registers;
	uint64_t origins[UNWIND_REGISTER_COUNT];
	uint64_t frame_address;

	/* This is how _start and clone mark a thread's first frame. */
	if (rules->registers[IP].kind == RULE_UNDEFINED)
		return stop(walk, UNWIND_WHOLE);
	if (rules->registers[IP].kind == RULE_SAME ||
	    !apply_rule(walk, &rules->frame_address, NULL, &frame_address, &origins[SP]))
		return stop(walk, UNWIND_NO_RULE);
	caller.values[SP] = frame_address;
	for (uint32_t left = rules->changed_registers; left; left &= left - 1) {
		int i = __builtin_ctz(left);

		if (apply_rule(walk, &rules->registers[i], &frame_address, &caller.values[i],
			       &origins[i])) {
			caller.known |= 1U << i;
		} else {
			caller.known &= ~(1U << i);
			origins[i] = ORIGIN_NOTED;
		}
	}
	if (walk->snapshot->inputs)
		note_origins(walk->snapshot->inputs, rules->changed_registers, origins);
	/* A page that could not be copied reads as zeros. */
	if (!(caller.known & (1U << IP)) || !caller.values[IP])
		return stop(walk, UNWIND_OUT_OF_STACK);
	/* Each call takes stack, so a walk that does not rise would go round in circles. */
	if (walk->is_return && !rules->is_signal_frame &&
	    caller.values[SP] <= walk->registers.values[SP])
		return stop(walk, UNWIND_NO_RULE);
	walk->registers = caller;
	walk->is_return = !rules->is_signal_frame;
	walk->came_by_frame_pointer = false;
	return true;
}

/*
 * For a function without rules that has pushed nothing yet: the C runtime's _init and _fini,
 * the system call in glibc's clone, and leaves written in assembler.
 */
static bool step_out_of_leaf(struct walk *walk)
{
	uint64_t *values = walk->registers.values;
	uint64_t address;

	if (!snapshot_use_word(walk->snapshot, values[SP], &address))
		return false;
	struct code_place caller = find_code(walk, address);

	if (!caller.rules || !unwind_rules_follows_call(caller.rules, caller.address))
		return false;
	values[IP] = address;
	values[SP] += sizeof(address);
	walk->is_return = true;
	return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	uint64_t *values = walk->registers.values;
	uint64_t frame;
	uint64_t caller_frame;
	uint64_t address;

	if (!snapshot_use_register(walk->snapshot, &walk->registers, FP, &frame))
		return stop(walk, UNWIND_NO_RULE);
	/* The ABI ends a chain of frame pointers with zero. */
	if (!frame && walk->came_by_frame_pointer)
		return stop(walk, UNWIND_WHOLE);
	if (frame - values[SP] > LARGEST_STACK || frame % sizeof(frame))
		return stop(walk, UNWIND_NO_RULE);
	if (!snapshot_read(walk->snapshot, frame, &caller_frame) ||
	    !snapshot_use_word(walk->snapshot, frame + sizeof(frame), &address))
		return stop(walk,
			    walk->came_by_frame_pointer ? UNWIND_OUT_OF_STACK : UNWIND_NO_RULE);
	values[IP] = address;
	values[SP] = frame + 2 * sizeof(frame);
	values[FP] = caller_frame;
	inputs_set_origin(walk->snapshot->inputs, FP, frame);
	walk->registers.known = 1U << IP | 1U << SP | 1U << FP;
	walk->is_return = true;
	walk->came_by_frame_pointer = true;
	return true;
}

static bool step_without_rules(struct walk *walk, bool is_in_file)
{
	/* The loader's entry point has no rule, but nothing is on the stack above it. */
	if (walk->snapshot->stack_top &&
	    walk->registers.values[SP] - walk->snapshot->stack_top <= UNWIND_RED_ZONE)
		return stop(walk, UNWIND_WHOLE);
	return (is_in_file && !walk->is_return && step_out_of_leaf(walk)) ||
	       step_by_frame_pointer(walk);
}

static const struct frame_rules *rules_at(struct code_place place, bool may_follow_system_call)
{
	if (!place.rules)
		return NULL;
	const struct frame_rules *rules = unwind_rules_find(place.rules, place.address);

	/* A system call that never returns, such as sigreturn, ends its function. */
	if (!rules && may_follow_system_call)
		rules = unwind_rules_find(place.rules, place.address - 1);
	return rules;
}

/* makecontext() gives a coroutine's first function the start of another to return to. */
static bool is_coroutine_root(struct code_place place)
{
	return place.rules && unwind_rules_find(place.rules, place.address + 1) &&
	       !unwind_rules_follows_call(place.rules, place.address + 1);
}

enum unwind_end unwind_stack(const struct snapshot *snapshot, const struct code_map *code,
			     struct unwound_frame *frames, size_t capacity, size_t *count)
{
	struct walk walk = { .snapshot = snapshot, .code = code, .registers = snapshot->registers };

	inputs_use_register(snapshot->inputs, IP);
	inputs_use_register(snapshot->inputs, SP);
	for (*count = 0; *count < capacity;) {
		uint64_t address = walk.registers.values[IP];
		/* A call can end its function, and then returns into the next one. */
		struct code_place place = find_code(&walk, address - walk.is_return);
		bool is_first = *count == 0;

		if (!place.owner && !is_first)
			return UNWIND_NO_RULE;
		const struct frame_rules *rules =
			rules_at(place, is_first && snapshot->is_in_kernel);

		struct unwound_frame *frame = &frames[(*count)++];
		bool is_root = !rules && walk.is_return && is_coroutine_root(place);

		/* The kernel, not a call, pushed the address of the signal trampoline. */
		*frame = (struct unwound_frame){
			.owner = place.owner,
			.address = address,
			.is_return =
				walk.is_return && !is_root && !(rules && rules->is_signal_frame),
		};
		if (is_root)
			return UNWIND_WHOLE;
		bool goes_on = rules ? step_by_rules(&walk, rules)
				     : step_without_rules(&walk, place.rules);

		frame->is_guessed = goes_on && walk.came_by_frame_pointer && place.rules;
		if (!goes_on)
			return walk.end;
	}
	return UNWIND_TOO_DEEP;
}
