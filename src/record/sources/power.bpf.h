/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Idle states and frequencies, CPUs that come and go, and the machine's own sleep. */
#pragma once

#include "record/sources/rings.bpf.h"

static __noinline int send_power_change(enum power_change change, __u32 cpu, __u32 value)
{
	void *ring = change == POWER_CPU_ONLINE ? ring_at(0) : NULL;
	struct event_record event;

	if (!(change == POWER_IDLE_STATE ? is_recording() : has_started))
		return 0;
	event_begin(&event, RECORD_POWER);
	event.cpu = cpu;
	event.power.change = change;
	event.power.value = value;
	/*
	 * Until the recorder hears of it, a CPU that is back has no timer and no mapping records.
	 */
	if (!ring || bpf_ringbuf_output(ring, &event, sizeof(event), BPF_RB_FORCE_WAKEUP) != 0)
		event_send(&event, sizeof(event));
	return 0;
}

SEC("tp_btf/cpu_idle")
int on_idle_state(__u64 *arguments)
{
	return send_power_change(POWER_IDLE_STATE, arguments[1], arguments[0]);
}

SEC("tp_btf/cpu_frequency")
int on_frequency(__u64 *arguments)
{
	return send_power_change(POWER_FREQUENCY, arguments[1], arguments[0]);
}

SEC("tp_btf/cpuhp_enter")
int on_hotplug_step(__u64 *arguments)
{
	int target = arguments[1];
	int step = arguments[2];

	if (target < step && step == bpf_core_enum_value(enum cpuhp_state, CPUHP_TEARDOWN_CPU))
		return send_power_change(POWER_CPU_OFFLINE, arguments[0], 0);
	if (target >= step && step == bpf_core_enum_value(enum cpuhp_state, CPUHP_AP_ACTIVE))
		return send_power_change(POWER_CPU_ONLINE, arguments[0], 0);
	return 0;
}

/* Every kind of sleep lies between these two steps, and the clock is running at both. */
SEC("tp_btf/suspend_resume")
int on_suspend_step(__u64 *arguments)
{
	bool is_start = (__u8)arguments[2];
	char step[24] = {};

	bpf_probe_read_kernel_str(step, sizeof(step), (const void *)arguments[0]);
	if (!is_start && bpf_strncmp(step, sizeof(step), "dpm_suspend_noirq") == 0)
		return send_power_change(POWER_SUSPEND, 0, 0);
	if (is_start && bpf_strncmp(step, sizeof(step), "dpm_resume_noirq") == 0)
		return send_power_change(POWER_RESUME, 0, 0);
	return 0;
}
