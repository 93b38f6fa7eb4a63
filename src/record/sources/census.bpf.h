/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What each thread is doing right now. A thread that stays blocked has no other event. */
#pragma once

#include "record/sources/scheduler.bpf.h"

volatile bool census_takes_stacks;

/* It changes whenever the thread gets or leaves a CPU. */
static __always_inline __u64 schedule_stamp(struct task_struct *task)
{
	barrier();
	return (task->nvcsw + task->nivcsw) << 1 | !!BPF_CORE_READ_BITFIELD(task, on_cpu);
}

static __always_inline void send_if_unmoved(struct task_struct *task,
					    const struct thread_state *thread,
					    struct event_record *event, __u64 stamp)
{
	struct capture_request request = { NULL, task, thread,
					   .kernel_frames = MOST_KERNEL_FRAMES };
	void *ring = this_cpus_ring();
	struct bpf_dynptr record;

	if (!ring)
		return;
	event->user_state = user_state_of(task);
	event->captured = CAPTURE_KERNEL | (event->user_state != USER_NONE ? CAPTURE_USER : 0);
	bool has_stacks = capture_stacks(&request, ring, event, &record, false);

	if (has_stacks && schedule_stamp(task) == stamp) {
		bpf_ringbuf_submit_dynptr(&record, BPF_RB_NO_WAKEUP);
		return;
	}
	bpf_ringbuf_discard_dynptr(&record, BPF_RB_NO_WAKEUP);
	if (schedule_stamp(task) == stamp)
		send_without_captures(event);
}

/* It writes a byte for each thread, so that the recorder can take them a few at a time. */
SEC("iter.s/task")
int take_census(struct bpf_iter__task *step)
{
	struct task_struct *task = step->task;
	struct thread_state *thread = task ? traced_thread(task) : NULL;
	struct event_record event;

	if (!task || !thread || !is_still_in_scope(task))
		return 0;
	thread->is_outside_cgroup = false;
	__u64 stamp = schedule_stamp(task);

	event_begin(&event, RECORD_CENSUS);
	event_set_thread(&event, task, thread);
	event.cpu = task->thread_info.cpu;
	if (stamp & 1)
		event.census.run_state = RUN_RUNNING;
	else
		describe_activity(task, task->__state, &event.census);
	bpf_seq_write(step->meta->seq, &event.kind, 1);
	/* One that has moved meanwhile has events of its own. */
	if (census_takes_stacks && !(stamp & 1))
		send_if_unmoved(task, thread, &event, stamp);
	else if (schedule_stamp(task) == stamp)
		event_send(&event, sizeof(event));
	return 0;
}
