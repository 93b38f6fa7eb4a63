/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* CPU samples, from each CPU's timer. */
#pragma once

#include "record/sources/capture.bpf.h"
#include "record/sources/lifetimes.bpf.h"

SEC("perf_event")
int on_sample(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	bool is_idle = task->pid == 0;
	const struct thread_state *thread = is_idle ? NULL : traced_thread(task);
	bool wants_stacks = settings.stacks & STACKS_PROFILE;
	struct capture_request request = { context, task, thread,
					   .kernel_frames = wants_stacks ? MOST_KERNEL_FRAMES : 1 };
	struct event_record event;

	if (thread ? !is_still_in_scope(task) : settings.scope != SCOPE_SYSTEM)
		return 0;
	event_begin(&event, RECORD_SAMPLE);
	event_set_thread(&event, task, thread);
	if (!thread && !is_idle) { /* outside the namespace, where nothing is read */
		event_send(&event, sizeof(event));
		return 0;
	}
	event.user_state = user_state_of(task);
	event.captured = CAPTURE_KERNEL | (event.user_state != USER_NONE ? CAPTURE_USER : 0);
	if (event.user_state != USER_NONE && !wants_stacks)
		event.user_state = USER_ADDRESS_ONLY;
	send_captured(&request, &event);
	return 0;
}
