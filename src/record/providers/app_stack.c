#include "record/providers/app_stack.h"

#include "provider/events/area.h"

static struct registers number_registers(const struct area_stack *stack)
{
	const struct {
		unsigned number;
		uint64_t value;
	} saved[] = {
		{ UNWIND_INSTRUCTION_POINTER, stack->rip },
		{ UNWIND_STACK_POINTER, stack->rsp },
		{ UNWIND_FRAME_POINTER, stack->rbp },
		{ UNWIND_RBX, stack->rbx },
		{ UNWIND_R8 + 4, stack->r12 },
		{ UNWIND_R8 + 5, stack->r13 },
		{ UNWIND_R8 + 6, stack->r14 },
		{ UNWIND_R8 + 7, stack->r15 },
	};
	struct registers registers = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(saved); i++) {
		registers.values[saved[i].number] = saved[i].value;
		registers.known |= 1U << saved[i].number;
	}
	return registers;
}

uint32_t app_stack_write(const struct sink *sink, struct event_record *event, struct cursor in)
{
	const uint8_t *header = cursor_bytes(&in, sizeof(struct area_stack));
	struct area_stack stack;

	if (!header)
		return STACK_CUT_LOST;
	memcpy(&stack, header, sizeof(stack));
	struct snapshot snapshot = { number_registers(&stack), .stack_top = stack.top };

	for (size_t i = 0; i < G_N_ELEMENTS(stack.spans); i++) {
		const uint8_t *bytes = cursor_bytes(&in, stack.spans[i].size);

		snapshot.copies[i] = (struct stack_copy){ stack.spans[i].address,
							  bytes ? stack.spans[i].size : 0, bytes };
	}
	processes_advance(sink->processes, (int64_t)event->time_ns);
	event->kind = RECORD_USDT_STACK; /* to which it is most alike */
	event->user_state = USER_STACK;
	return stacks_write_snapshot(
		sink->stacks,
		(struct stack_owner){ processes_of_event(sink->processes, event), event },
		&snapshot, stack.spans[0].is_short || stack.spans[1].is_short,
		stack.return_address);
}
