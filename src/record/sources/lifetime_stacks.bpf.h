/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stacks that start and end threads, and that map and unmap code. */
#pragma once

#include "record/sources/capture.bpf.h"

static __always_inline int send_lifetime_stack(void *arguments,
					       const struct lifetime_change *change)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct thread_state *thread = known_thread(task);
	struct event_record event;

	if (!is_recording() || !thread || !is_still_in_scope(task))
		return 0;
	event_begin(&event, RECORD_LIFETIME_STACK);
	event_set_thread(&event, task, thread);
	event.lifetime = *change;
	send_with_copied_stacks(arguments, &event, thread, false);
	return 0;
}

/* The parent is still in its fork here, and the child's birth has been reported. */
SEC("tp_btf/sched_wakeup_new")
int stack_of_birth(__u64 *arguments)
{
	const struct thread_state *child = known_thread((void *)arguments[0]);

	if (!child || (child->tid != child->pid && !(settings.stacks & STACKS_THREAD_CREATE)))
		return 0;
	return send_lifetime_stack(
		arguments, &(struct lifetime_change){ STACK_OF_BIRTH, child->tid,
						      child->tid == child->pid ? child->pid : 0 });
}

SEC("tp_btf/sched_process_exit")
int stack_of_exit(__u64 *arguments)
{
	struct task_struct *task = (void *)arguments[0];

	const struct thread_state *thread = known_thread(task);
	bool is_last = task->signal->live.counter == 0;

	if (!thread || (!is_last && !(settings.stacks & STACKS_THREAD_DELETE)))
		return 0;
	return send_lifetime_stack(
		arguments,
		&(struct lifetime_change){ STACK_OF_EXIT, thread->tid, is_last ? thread->pid : 0 });
}

/* No narrower tracepoint knows of mappings. This one slows every system call on the machine. */
SEC("tp_btf/sys_exit")
int stack_of_mapping(__u64 *arguments)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct pt_regs *saved = user_registers(task);
	struct thread_state *thread = known_thread(task);
	__u64 result = arguments[1];
	int call = system_call_of(task);

	if (!thread)
		return 0;
	bool is_mapping = call == __NR_mmap && (system_call_argument(saved, 2) & PROT_EXEC) &&
			  (settings.stacks & STACKS_IMAGE_LOAD);
	bool is_unmapping = call == __NR_munmap && task->mm->exec_vm != thread->code_pages &&
			    (settings.stacks & STACKS_IMAGE_UNLOAD);

	thread->code_pages = task->mm->exec_vm;
	if (result >= -(__u64)MOST_ERROR_NUMBER || (!is_mapping && !is_unmapping))
		return 0;
	struct lifetime_change change = {
		.kind = is_mapping ? STACK_OF_MAPPING : STACK_OF_UNMAPPING,
		.size = smaller(system_call_argument(saved, 1), ~0U),
		.address = is_mapping ? result : system_call_argument(saved, 0),
	};

	return send_lifetime_stack(arguments, &change);
}
