/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* CPU samples, from each CPU's timer. */
#pragma once

#include "record/sources/lifetimes.bpf.h"
#include "record/sources/user_stack.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} sample_ring SEC(".maps");

static __always_inline enum user_state user_state_of(struct task_struct *task,
						     const struct saved_registers *saved)
{
	/* In an exec the saved registers may belong to the old program, and the memory to the new.
	 */
	if ((task->flags & (PF_KTHREAD | PF_IO_WORKER)) || !task->mm || !saved->ip ||
	    BPF_CORE_READ_BITFIELD_PROBED(task, in_execve))
		return USER_NONE;
	if (!settings.wants_sample_stacks)
		return USER_ADDRESS_ONLY;
	return is_64_bit(saved) ? USER_STACK : USER_32_BIT;
}

/* The last quarter of the ring is kept for samples without stacks, which are given up first. */
static __always_inline bool has_room_for_stack(__u64 size)
{
	return bpf_ringbuf_query(&sample_ring, BPF_RB_AVAIL_DATA) + size <
	       bpf_ringbuf_query(&sample_ring, BPF_RB_RING_SIZE) / 4 * 3;
}

static __always_inline __u64 wake_flags(void)
{
	return bpf_ringbuf_query(&sample_ring, BPF_RB_AVAIL_DATA) > settings.wake_above_bytes
		       ? BPF_RB_FORCE_WAKEUP
		       : BPF_RB_NO_WAKEUP;
}

static __always_inline __u16 read_kernel_frames(void *context, __u64 *frames)
{
	__u32 room = settings.wants_sample_stacks ? MOST_KERNEL_FRAMES : 1;
	long size = bpf_get_stack(context, frames, room * sizeof(*frames), 0);

	return size > 0 ? (__u64)size / sizeof(*frames) : 0;
}

/* The idle task, and whatever runs outside the namespace, of which nothing is read. */
static __always_inline void sample_without_thread(void *context, bool is_idle)
{
	struct sample_record *sample = bpf_ringbuf_reserve(&sample_ring, sizeof(*sample), 0);

	if (!sample) {
		COUNT_LOSS(events);
		return;
	}
	__builtin_memset(sample, 0, __builtin_offsetof(struct sample_record, registers));
	sample->time_ns = bpf_ktime_get_boot_ns();
	sample->cpu = bpf_get_smp_processor_id();
	sample->pid = sample->tid = is_idle ? 0 : settings.outside_pid;
	if (is_idle)
		sample->kernel_frame_count = read_kernel_frames(context, sample->kernel_frames);
	bpf_ringbuf_submit(sample, wake_flags());
}

static __always_inline void sample_thread(void *context, struct task_struct *task,
					  const struct thread_state *state)
{
	struct saved_registers saved;
	struct stack_plan plan = {};
	struct bpf_dynptr record;
	__u64 time_ns = bpf_ktime_get_boot_ns();

	read_user_registers(task, &saved);
	enum user_state user_state = user_state_of(task, &saved);

	if (user_state == USER_STACK)
		plan_stack_copy(task, state, saved.sp, &plan);
	__u32 room = plan.spans[0].size + plan.spans[1].size;

	if (room && !has_room_for_stack(room)) {
		__builtin_memset(&plan, 0, sizeof(plan));
		room = 0;
		user_state = USER_STACK_LOST;
		COUNT_LOSS(stacks);
	}
	room += sizeof(struct sample_record) + (room ? KERNEL_PAGE_SIZE : 0);
	bpf_ringbuf_reserve_dynptr(&sample_ring, room, 0, &record);
	struct sample_record *sample = bpf_dynptr_data(&record, 0, sizeof(*sample));

	if (!sample) {
		bpf_ringbuf_discard_dynptr(&record, BPF_RB_NO_WAKEUP);
		COUNT_LOSS(events);
		return;
	}
	sample->time_ns = time_ns;
	sample->cpu = bpf_get_smp_processor_id();
	sample->pid = state->pid;
	sample->tid = state->tid;
	sample->user_state = user_state;
	sample->kernel_frame_count = read_kernel_frames(context, sample->kernel_frames);
	sample->code_pages = task->mm->exec_vm;
	sample->stack_top = plan.top;
	sample->spans[0] = plan.spans[0];
	sample->spans[1] = plan.spans[1];
	number_registers(&saved, sample->registers);
	copy_stack_span(&record, sizeof(*sample), &sample->spans[0]);
	copy_stack_span(&record, sizeof(*sample) + sample->spans[0].size, &sample->spans[1]);
	bpf_ringbuf_submit_dynptr(&record, wake_flags());
}

SEC("perf_event")
int on_sample(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	bool is_idle = task->pid == 0;
	const struct thread_state *state = is_idle ? NULL : traced_thread(task);

	/* A thread keeps its state when it is moved out of the cgroup. */
	if (state && (settings.scope != SCOPE_CGROUP || is_in_cgroup(task)))
		sample_thread(context, task, state);
	else if (settings.scope == SCOPE_SYSTEM)
		sample_without_thread(context, is_idle);
	return 0;
}
