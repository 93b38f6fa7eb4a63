#include "unwind/frame_program.h"

#include <dwarf.h>

enum {
	MOST_INSTRUCTIONS = 1 << 16,
	MOST_REMEMBERED = 8,
	OPERAND_BITS = 0x3f,
};

struct interpreter {
	const struct frame_entry *entry;
	struct cursor in;
	uint64_t location;
	struct frame_rules rules;
	struct frame_rules initial;
	struct frame_rules remembered[MOST_REMEMBERED];
	unsigned remembered_count;
};

static int32_t narrow_offset(struct interpreter *state, uint64_t offset)
{
	if ((int64_t)offset != (int32_t)offset)
		cursor_fail(&state->in);
	return (int32_t)offset;
}

static struct rule offset_rule(struct interpreter *state, enum rule_kind kind, uint64_t factored)
{
	uint64_t offset = factored * (uint64_t)state->entry->data_alignment;

	return (struct rule){ .kind = kind, .offset = narrow_offset(state, offset) };
}

static struct rule register_rule(uint64_t source, int32_t offset)
{
	if (source >= UNWIND_REGISTER_COUNT)
		return (struct rule){ .kind = RULE_UNDEFINED };
	return (struct rule){ .kind = RULE_IN_REGISTER, .source = source, .offset = offset };
}

static struct rule expression_rule(struct interpreter *state, enum rule_kind kind)
{
	uint64_t size = cursor_uleb(&state->in);

	if (size > UINT8_MAX)
		cursor_fail(&state->in);
	return (struct rule){
		.kind = kind,
		.expression_size = (uint16_t)size,
		.expression = cursor_bytes(&state->in, size),
	};
}

/* Rules for vector and other registers are of no use in a walk, and are dropped. */
static void set_rule(struct interpreter *state, uint64_t number, struct rule rule)
{
	if (number < UNWIND_REGISTER_COUNT)
		state->rules.registers[number] = rule;
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
	if (number < UNWIND_REGISTER_COUNT)
		state->rules.registers[number] = state->initial.registers[number];
}

/* The instructions whose first operand is the register that they give a rule for. */
static void run_register_instruction(struct interpreter *state, uint8_t opcode)
{
	struct cursor *in = &state->in;
	uint64_t number = cursor_uleb(in);
	struct rule rule = { .kind = RULE_SAME };

	switch (opcode) {
	case DW_CFA_offset_extended:
		rule = offset_rule(state, RULE_AT_OFFSET, cursor_uleb(in));
		break;
	case DW_CFA_offset_extended_sf:
		rule = offset_rule(state, RULE_AT_OFFSET, (uint64_t)cursor_sleb(in));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		rule = offset_rule(state, RULE_AT_OFFSET, -cursor_uleb(in));
		break;
	case DW_CFA_val_offset:
		rule = offset_rule(state, RULE_IS_OFFSET, cursor_uleb(in));
		break;
	case DW_CFA_val_offset_sf:
		rule = offset_rule(state, RULE_IS_OFFSET, (uint64_t)cursor_sleb(in));
		break;
	case DW_CFA_register:
		rule = register_rule(cursor_uleb(in), 0);
		break;
	case DW_CFA_expression:
		rule = expression_rule(state, RULE_AT_EXPRESSION);
		break;
	case DW_CFA_val_expression:
		rule = expression_rule(state, RULE_IS_EXPRESSION);
		break;
	case DW_CFA_undefined:
		rule.kind = RULE_UNDEFINED;
		break;
	case DW_CFA_same_value:
		break;
	case DW_CFA_restore_extended:
		restore_rule(state, number);
		return;
	default:
		cursor_fail(in);
	}
	set_rule(state, number, rule);
}

static void run_frame_address_instruction(struct interpreter *state, uint8_t opcode)
{
	struct cursor *in = &state->in;
	struct rule *rule = &state->rules.frame_address;
	uint64_t source = rule->source;
	int32_t offset = rule->offset;

	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
	    opcode == DW_CFA_def_cfa_register)
		source = cursor_uleb(in);
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		offset = narrow_offset(state, cursor_uleb(in));
	if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
		offset = offset_rule(state, RULE_IS_OFFSET, (uint64_t)cursor_sleb(in)).offset;
	/* Hand-written code goes back from an expression by naming only the register. */
	*rule = opcode == DW_CFA_def_cfa_expression ? expression_rule(state, RULE_IS_EXPRESSION)
						    : register_rule(source, offset);
	rule->offset = offset;
}

static void run_extended_instruction(struct interpreter *state, uint8_t opcode)
{
	struct cursor *in = &state->in;

	switch (opcode) {
	case DW_CFA_nop:
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		state->location += cursor_le(in, 1U << (opcode - DW_CFA_advance_loc1)) *
				   state->entry->code_alignment;
		break;
	case DW_CFA_remember_state:
		if (state->remembered_count == MOST_REMEMBERED)
			cursor_fail(in);
		else
			state->remembered[state->remembered_count++] = state->rules;
		break;
	case DW_CFA_restore_state:
		if (state->remembered_count)
			state->rules = state->remembered[--state->remembered_count];
		else
			cursor_fail(in);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		run_frame_address_instruction(state, opcode);
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb(in);
		break;
	default:
		run_register_instruction(state, opcode);
	}
}

static bool run(struct interpreter *state, struct cursor program, uint64_t address)
{
	state->in = program;
	for (unsigned count = 0; cursor_left(&state->in) && state->location <= address; count++) {
		uint8_t opcode = cursor_u8(&state->in);
		uint8_t operand = opcode & OPERAND_BITS;

		if (count == MOST_INSTRUCTIONS)
			return false;
		if (opcode - operand == DW_CFA_advance_loc)
			state->location += operand * state->entry->code_alignment;
		else if (opcode - operand == DW_CFA_offset)
			set_rule(state, operand,
				 offset_rule(state, RULE_AT_OFFSET, cursor_uleb(&state->in)));
		else if (opcode - operand == DW_CFA_restore)
			restore_rule(state, operand);
		else
			run_extended_instruction(state, opcode);
	}
	return !state->in.failed;
}

bool frame_program_run(const struct frame_entry *entry, uint64_t address, struct frame_rules *rules)
{
	struct interpreter state = {
		.entry = entry,
		.location = entry->start,
		.rules.frame_address.kind = RULE_UNDEFINED,
	};

	if (entry->return_column != UNWIND_INSTRUCTION_POINTER ||
	    !run(&state, entry->common_program, address))
		return false;
	state.initial = state.rules;
	if (!run(&state, entry->program, address))
		return false;
	*rules = state.rules;
	rules->is_signal_frame = entry->is_signal_frame;
	for (unsigned i = 0; i < UNWIND_REGISTER_COUNT; i++)
		rules->changed_registers |= (uint32_t)(rules->registers[i].kind != RULE_SAME) << i;
	return true;
}
