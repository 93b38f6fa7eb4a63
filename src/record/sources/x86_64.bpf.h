/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the BPF programs know of the CPU. */
#pragma once

#include "record/sources/kernel.bpf.h"
#include "unwind/x86_64.h"

#define USER_64_BIT_CODE_SEGMENT 0x33

/* The kernel's struct pt_regs, whose layout is part of its interface. */
struct saved_registers {
	__u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	__u64 orig_ax, ip, cs, flags, sp, ss;
};

/* The start of the ucontext_t that the kernel pushes for a signal handler. */
struct signal_context {
	__u64 flags, link;
	__u64 stack_base, stack_flags, stack_size;
	__u64 other_registers[15];
	__u64 sp;
};

static __always_inline void read_user_registers(struct task_struct *task,
						struct saved_registers *saved)
{
	bpf_probe_read_kernel(saved, sizeof(*saved), (const void *)bpf_task_pt_regs(task));
}

static __always_inline __u64 user_stack_pointer(struct task_struct *task)
{
	struct saved_registers saved;

	read_user_registers(task, &saved);
	return saved.sp;
}

static __always_inline bool is_64_bit(const struct saved_registers *saved)
{
	return (__u16)saved->cs == USER_64_BIT_CODE_SEGMENT;
}

/* Thread libraries put a thread's control block just above its stack. */
static __always_inline __u64 thread_pointer(struct task_struct *task)
{
	return task->thread.fsbase;
}

static __always_inline void number_registers(const struct saved_registers *saved, __u64 *out)
{
	out[UNWIND_RAX] = saved->ax;
	out[UNWIND_RDX] = saved->dx;
	out[UNWIND_RCX] = saved->cx;
	out[UNWIND_RBX] = saved->bx;
	out[UNWIND_RSI] = saved->si;
	out[UNWIND_RDI] = saved->di;
	out[UNWIND_FRAME_POINTER] = saved->bp;
	out[UNWIND_STACK_POINTER] = saved->sp;
	out[UNWIND_R8] = saved->r8;
	out[UNWIND_R8 + 1] = saved->r9;
	out[UNWIND_R8 + 2] = saved->r10;
	out[UNWIND_R8 + 3] = saved->r11;
	out[UNWIND_R8 + 4] = saved->r12;
	out[UNWIND_R8 + 5] = saved->r13;
	out[UNWIND_R8 + 6] = saved->r14;
	out[UNWIND_R8 + 7] = saved->r15;
	out[UNWIND_INSTRUCTION_POINTER] = saved->ip;
}
