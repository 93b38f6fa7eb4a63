#include "stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "own_area.h"

enum {
	GUESSED_BYTES = 64 << 10, /* of a stack whose top is unknown, such as a coroutine's */
	CONTEXT_STEP = 16,
	MOST_CONTEXT_BYTES = 16 << 10, /* it lies below the vector registers */
};

static uint64_t first_stack_top;

static PER_THREAD uint64_t own_top;

/* From here to that top, the kernel has once read the stack for us without a fault. */
static PER_THREAD uint64_t readable_from;

/* The C library hands constructors the arguments, which lie just above the first frame. */
static void find_first_stack(int argc, char **argv)
{
	first_stack_top = (uintptr_t)argv;
}

/* Link-time optimisation would call one marked `constructor` from another, without them. */
static __attribute__((section(".init_array"), used)) __auto_type constructor = find_first_stack;

/* Thread libraries put a thread's control block just above its stack. 0 if that is not near. */
static uint64_t top_above(uint64_t pointer)
{
	if (!own_top)
		own_top =
			own_tid == (uint32_t)getpid() ? first_stack_top : (uintptr_t)pthread_self();
	return own_top - pointer <= AREA_MOST_STACK_BYTES ? own_top : 0;
}

static bool is_readable(const struct area_span *span)
{
	return readable_from && span->address >= readable_from && span->address < own_top &&
	       span->size <= own_top - span->address;
}

/* The kernel saves the interrupted context, which names the alternate stack, near that one's top.
 */
static uint64_t interrupted_stack_pointer(const stack_t *alternate, uint64_t pointer)
{
	uint64_t top = (uintptr_t)alternate->ss_sp + alternate->ss_size;
	size_t known_bytes = offsetof(ucontext_t, uc_mcontext.fpregs);

	for (uint64_t at = (top - known_bytes) & -(uint64_t)CONTEXT_STEP;
	     at > pointer && top - at < MOST_CONTEXT_BYTES; at -= CONTEXT_STEP) {
		const ucontext_t *context = (const ucontext_t *)at;

		if (context->uc_stack.ss_sp == alternate->ss_sp &&
		    context->uc_stack.ss_size == alternate->ss_size)
			return (uint64_t)context->uc_mcontext.gregs[REG_RSP];
	}
	return 0;
}

static struct area_span span_between(uint64_t from, uint64_t top)
{
	bool is_short = !top || top - from > AREA_MOST_STACK_BYTES;

	return (struct area_span){ from, is_short ? GUESSED_BYTES : (uint32_t)(top - from) & ~7U,
				   is_short };
}

size_t stack_plan(struct area_stack *stack)
{
	stack_t alternate;

	stack->top = top_above(stack->rsp);
	stack->spans[0] = span_between(stack->rsp, stack->top);
	stack->spans[1] = (struct area_span){ 0 };
	if (!is_readable(&stack->spans[0]) && sigaltstack(NULL, &alternate) == 0 &&
	    (alternate.ss_flags & SS_ONSTACK)) {
		uint64_t pointer = interrupted_stack_pointer(&alternate, stack->rsp) & ~UINT64_C(7);

		stack->spans[1] =
			span_between(stack->rsp, (uintptr_t)alternate.ss_sp + alternate.ss_size);
		stack->top = top_above(pointer);
		stack->spans[0] =
			pointer ? span_between(pointer, stack->top) : (struct area_span){ 0 };
	}
	return sizeof(*stack) + stack->spans[0].size + stack->spans[1].size;
}

/* Not memcpy(), which AddressSanitizer would stop at the first gap between two variables. */
static void copy_directly(uint8_t *out, uint64_t address, size_t size)
{
	__asm__ volatile("rep movsb" : "+D"(out), "+S"(address), "+c"(size) : : "memory");
}

/* What cannot be read comes out as zeros. Returns whether all could. */
static bool copy_through_kernel(uint8_t *out, uint64_t address, size_t size)
{
	int saved_errno = errno;
	long copied = syscall(SYS_process_vm_readv, own_tid, &(struct iovec){ out, size }, 1,
			      &(struct iovec){ (void *)address, size }, 1, 0);

	copied = copied > 0 ? copied : 0;
	memset(out + copied, 0, size - (size_t)copied);
	errno = saved_errno;
	return (size_t)copied == size;
}

void stack_copy(const struct area_stack *stack, uint8_t *out)
{
	const struct area_span *own = &stack->spans[0];

	memcpy(out, stack, sizeof(*stack));
	out += sizeof(*stack);
	if (is_readable(own))
		copy_directly(out, own->address, own->size);
	else if (copy_through_kernel(out, own->address, own->size) && stack->top)
		readable_from = own->address & -(uint64_t)AREA_PAGE_BYTES;
	if (stack->spans[1].size)
		copy_through_kernel(out + own->size, stack->spans[1].address, stack->spans[1].size);
}
