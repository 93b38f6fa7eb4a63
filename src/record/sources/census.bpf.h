/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What each thread is doing right now. A thread that stays blocked has no other event. */
#pragma once

#include "record/sources/scheduler.bpf.h"

volatile bool census_takes_stacks;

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
	if (stamp & 1) {
		event.census.run_state = RUN_RUNNING;
	} else {
		describe_activity(task, task->__state, &event.census);
		note_off_cpu(task, thread);
		if (schedule_stamp(task) != stamp)
			thread->next_run = 0;
	}
	bpf_seq_write(step->meta->seq, &event.kind, 1);
	if (census_takes_stacks && !(stamp & 1)) {
		plan_to_capture_all(&event, task);
		send_captured(&(struct capture_request){ NULL, task, thread, .stamp = stamp },
			      &event, false);
	} else if (schedule_stamp(task) == stamp) {
		event_send(&event, sizeof(event));
	}
	return 0;
}
