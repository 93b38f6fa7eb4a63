/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A process's counts as it ends. The recorder reads them from /proc while it lives. */
#pragma once

#include "record/sources/io/thread_io.bpf.h"

#define MOST_THREADS (1 << 16)

struct fault_sum {
	const struct list_head *head;
	const struct list_head *node;
	__u64 soft;
	__u64 hard;
};

static long add_thread(__u32 index, struct fault_sum *sum)
{
	const struct list_head *node = sum->node;

	sum->node = BPF_CORE_READ(node, next);
	if (!sum->node || sum->node == sum->head)
		return 1;
	struct task_struct *task = CONTAINER_OF(sum->node, struct task_struct, thread_node);

	sum->soft += BPF_CORE_READ(task, min_flt);
	sum->hard += BPF_CORE_READ(task, maj_flt);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int final_counts(__u64 *arguments)
{
	struct task_struct *task = (void *)arguments[0];
	const struct thread_state *thread = watched_thread(task);
	struct signal_struct *process = BPF_CORE_READ(task, signal);
	struct event_record event;

	if (!thread || (task->flags & PF_KTHREAD) || task->signal->live.counter)
		return 0;
	/* The process's own counts are of the threads that have left its list. */
	struct fault_sum sum = { &process->thread_head, &process->thread_head,
				 task->signal->min_flt, task->signal->maj_flt };

	bpf_loop(MOST_THREADS, add_thread, &sum, 0);
	event_begin(&event, RECORD_FINAL_COUNTS);
	event_set_thread(&event, task, thread);
	/* The kernel keeps one peak for all of a process's programs. */
	if (task->signal->maxrss > thread->earlier_peak_pages)
		event.final_counts.peak_resident_pages = task->signal->maxrss;
	event.final_counts.soft_faults = sum.soft;
	event.final_counts.hard_faults = sum.hard;
	event_send(&event, sizeof(event));
	return 0;
}
