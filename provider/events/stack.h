/* Copies the calling thread's stack, for the recorder to walk. Safe in a signal handler. */
#pragma once

#include "area.h"

/* The registers that a walk needs, as they are in the function that uses this. */
static inline __attribute__((always_inline)) void stack_take_registers(struct area_stack *stack)
{
	__asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, 0(%0); mov %%rsp, 8(%0);"
			 "mov %%rbp, 16(%0); mov %%rbx, 24(%0); mov %%r12, 32(%0);"
			 "mov %%r13, 40(%0); mov %%r14, 48(%0); mov %%r15, 56(%0)"
			 :
			 : "D"(stack)
			 : "rax", "memory");
}

/* Sets the spans and the top of a stack that has its registers. Returns the bytes that it needs. */
size_t stack_plan(struct area_stack *stack);

/* The function that took the registers must still be running. */
void stack_copy(const struct area_stack *stack, uint8_t *out);
