#include "unwind/expression.h"

#include <dwarf.h>

enum {
	MOST_VALUES = 16
};

struct evaluator {
	struct cursor code; /* fails on any error */
	const struct snapshot *snapshot;
	const struct registers *registers;
	uint64_t values[MOST_VALUES];
	unsigned count;
};

static void push(struct evaluator *state, uint64_t value)
{
	if (state->count == MOST_VALUES)
		cursor_fail(&state->code);
	else
		state->values[state->count++] = value;
}

static uint64_t peek(struct evaluator *state, unsigned depth)
{
	if (depth < state->count)
		return state->values[state->count - 1 - depth];
	cursor_fail(&state->code);
	return 0;
}

static uint64_t pop(struct evaluator *state)
{
	uint64_t value = peek(state, 0);

	state->count -= state->count > 0;
	return value;
}

static void push_register(struct evaluator *state, uint64_t number)
{
	uint64_t value = 0;

	if (!snapshot_use_register(state->snapshot, state->registers, number, &value))
		cursor_fail(&state->code);
	push(state, value + (uint64_t)cursor_sleb(&state->code));
}

/* DW_OP_const1u to DW_OP_const8s come in pairs of one size, the signed one second. */
static void push_constant(struct evaluator *state, unsigned place)
{
	unsigned size = 1U << (place / 2);
	uint64_t sign = place % 2 ? UINT64_C(1) << (size * 8 - 1) : 0;

	push(state, (cursor_le(&state->code, size) ^ sign) - sign);
}

static uint64_t combine(struct evaluator *state, uint8_t opcode)
{
	uint64_t right = pop(state);
	uint64_t left = pop(state);

	switch (opcode) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return left << (right & 63);
	case DW_OP_shr:
		return left >> (right & 63);
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_ge:
		return (int64_t)left >= (int64_t)right;
	case DW_OP_gt:
		return (int64_t)left > (int64_t)right;
	case DW_OP_le:
		return (int64_t)left <= (int64_t)right;
	case DW_OP_lt:
		return (int64_t)left < (int64_t)right;
	default:
		cursor_fail(&state->code);
		return 0;
	}
}

static void run_operation(struct evaluator *state, uint8_t opcode)
{
	struct cursor *code = &state->code;
	uint64_t value = 0;

	switch (opcode) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(state, opcode - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		push_constant(state, opcode - DW_OP_const1u);
		break;
	case DW_OP_constu:
	case DW_OP_consts:
		push(state, cursor_leb128(code, opcode == DW_OP_consts));
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(state, opcode - DW_OP_breg0);
		break;
	case DW_OP_bregx:
		push_register(state, cursor_uleb(code));
		break;
	case DW_OP_deref:
		if (!snapshot_use_word(state->snapshot, pop(state), &value))
			cursor_fail(code);
		push(state, value);
		break;
	case DW_OP_plus_uconst:
		value = cursor_uleb(code);
		push(state, pop(state) + value);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(state, peek(state, opcode == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(state);
		break;
	case DW_OP_nop:
		break;
	default:
		push(state, combine(state, opcode));
	}
}

bool expression_evaluate(struct cursor code, const struct snapshot *snapshot,
			 const struct registers *registers, const uint64_t *first, uint64_t *result)
{
	struct evaluator state = { .code = code, .snapshot = snapshot, .registers = registers };

	if (first)
		push(&state, *first);
	while (cursor_left(&state.code))
		run_operation(&state, cursor_u8(&state.code));
	*result = pop(&state);
	return !state.code.failed;
}
