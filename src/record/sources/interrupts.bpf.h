/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Interrupt handlers, softirqs and their callbacks: which one a CPU is in, and how long each ran.
 */
#pragma once

#include "record/sources/rings.bpf.h"
#include "record/sources/x86_64.bpf.h"

enum {
	MOST_NESTED_HANDLERS = 8
};

struct instant {
	__u64 time_ns;
	__u64 handlers_ns; /* that the CPU had spent in finished handlers by then */
};

struct running_handler {
	struct instant start;
	struct instant last_poll_end; /* in the softirq that receives packets */
	__u64 function;
	__u64 name;
	__u32 type;
	__u32 number;
	__u32 has_woken; /* a traced thread */
};

struct interrupt_state {
	__u64 handlers_ns;
	__u64 interrupted_at; /* the user address at which the last interrupt came, or 0 */
	__u64 last_switch_ns;
	__u32 depth;
	int sender; /* the thread whose system call queued the packets that wait, or 0 */
	struct running_handler nest[MOST_NESTED_HANDLERS];
	struct running_handler last; /* the last hard interrupt to finish */
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct interrupt_state);
} interrupt_states SEC(".maps");

struct handler_record {
	struct event_record event;
	struct handler handler;
};

static __always_inline struct running_handler *handler_at(struct interrupt_state *state,
							  __u32 depth)
{
	return &state->nest[depth % MOST_NESTED_HANDLERS];
}

/* A softirq's programs can themselves be interrupted, and the two readings must agree. */
static __always_inline struct instant read_instant(struct interrupt_state *state)
{
	const volatile __u64 *total = &state->handlers_ns;
	__u64 before_ns = *total;
	struct instant now = { bpf_ktime_get_boot_ns(), *total };

	if (now.handlers_ns != before_ns)
		now.time_ns = bpf_ktime_get_boot_ns();
	return now;
}

static __always_inline void describe_handler(const struct running_handler *running,
					     struct handler *handler)
{
	__builtin_memset(handler, 0, sizeof(*handler));
	handler->function = running->function;
	handler->type = running->type;
	handler->number = running->number;
	if (running->name)
		bpf_probe_read_kernel_str(handler->name, sizeof(handler->name),
					  (const void *)running->name);
}

/*
 * Sets `end` to the instant after it. A session of some processes takes only the handlers that
 * interrupted or woke one of them.
 */
static __noinline void finish_handler(struct interrupt_state *state,
				      const struct running_handler *running, struct instant *end)
{
	*end = read_instant(state);
	__u64 elapsed_ns = end->time_ns - running->start.time_ns;
	__u64 nested_ns = end->handlers_ns - running->start.handlers_ns;
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_record record;

	if (!(settings.events & (running->type < HANDLER_SOFTIRQ ? FLAG_INTERRUPT : FLAG_DPC)) ||
	    nested_ns > elapsed_ns)
		return;
	__sync_fetch_and_add(&state->handlers_ns, elapsed_ns - nested_ns);
	end->handlers_ns += elapsed_ns - nested_ns;
	const struct thread_state *thread = task->pid ? known_thread(task) : NULL;

	if (thread && settings.scope == SCOPE_CGROUP &&
	    (thread->is_outside_cgroup || !is_in_cgroup(task)))
		thread = NULL;
	if (!thread && !running->has_woken && settings.scope != SCOPE_SYSTEM)
		return;
	__builtin_memset(&record.event, 0, sizeof(record.event));
	record.event.time_ns = end->time_ns;
	record.event.cpu = bpf_get_smp_processor_id();
	record.event.kind = RECORD_HANDLER;
	event_set_thread(&record.event, task, thread);
	record.event.handler.elapsed_ns = elapsed_ns;
	record.event.handler.nested_ns = nested_ns;
	describe_handler(running, &record.handler);
	event_send(&record.event, sizeof(record));
}

static __noinline int enter_handler(enum handler_type type, __u32 number, __u64 function,
				    __u64 name)
{
	struct interrupt_state *state = this_cpus(&interrupt_states);

	if (!state || !is_recording() || state->depth >= MOST_NESTED_HANDLERS)
		return 0;
	/* The place is claimed first, so that an interrupt that comes meanwhile takes the next. */
	struct running_handler *running = handler_at(state, state->depth++);

	barrier();
	*running = (struct running_handler){
		.function = function, .name = name, .type = type, .number = number
	};
	running->start = running->last_poll_end = read_instant(state);
	return 0;
}

/*
 * The kernel skips a program that is already running on the CPU, so a callback's entry or exit can
 * be missing. The handler that it ran in then drops it.
 */
static __noinline int leave_handler(enum handler_type type)
{
	struct interrupt_state *state = this_cpus(&interrupt_states);

	if (!state || !state->depth)
		return 0;
	__u32 depth = state->depth - 1;

	if (depth && type <= HANDLER_SOFTIRQ && handler_at(state, depth)->type > HANDLER_SOFTIRQ)
		depth--;
	struct running_handler *running = handler_at(state, depth);

	if (running->type != type)
		return 0;
	finish_handler(state, running, &(struct instant){});
	if (depth)
		handler_at(state, depth - 1)->has_woken |= running->has_woken;
	if (type < HANDLER_SOFTIRQ) {
		struct task_struct *task = bpf_get_current_task_btf();

		state->last = *running;
		state->interrupted_at =
			system_call_of(task) == NO_SYSTEM_CALL ? user_registers(task)->ip : 0;
	} else if (type == HANDLER_SOFTIRQ && running->number == SOFTIRQ_NET_RX) {
		state->sender = 0;
	}
	barrier();
	state->depth = depth;
	return 0;
}

#define ON_EXIT_OF(tracepoint, type)                                                               \
	SEC("tp_btf/" #tracepoint "_exit")                                                         \
	int handler_##tracepoint##_exit(__u64 *arguments)                                          \
	{                                                                                          \
		return leave_handler(type);                                                        \
	}

#define ON_CPU_INTERRUPT(tracepoint, type)                                                         \
	SEC("tp_btf/" #tracepoint "_entry")                                                        \
	int handler_##tracepoint##_entry(__u64 *arguments)                                         \
	{                                                                                          \
		return enter_handler(type, arguments[0], 0, 0);                                    \
	}                                                                                          \
	ON_EXIT_OF(tracepoint, type)

FOR_EACH_CPU_INTERRUPT(ON_CPU_INTERRUPT)
ON_EXIT_OF(irq_handler, HANDLER_DEVICE)
ON_EXIT_OF(softirq, HANDLER_SOFTIRQ)
ON_EXIT_OF(tasklet, HANDLER_TASKLET)
ON_EXIT_OF(timer_expire, HANDLER_TIMER)
ON_EXIT_OF(hrtimer_expire, HANDLER_HRTIMER)

SEC("tp_btf/irq_handler_entry")
int handler_irq_handler_entry(__u64 *arguments)
{
	struct irqaction *action = (void *)arguments[1];

	return enter_handler(HANDLER_DEVICE, arguments[0], (__u64)BPF_CORE_READ(action, handler),
			     (__u64)BPF_CORE_READ(action, name));
}

SEC("tp_btf/softirq_entry")
int handler_softirq_entry(__u64 *arguments)
{
	return enter_handler(HANDLER_SOFTIRQ, arguments[0], 0, 0);
}

SEC("tp_btf/tasklet_entry")
int handler_tasklet_entry(__u64 *arguments)
{
	return enter_handler(HANDLER_TASKLET, 0, address_of((void *)arguments[1]), 0);
}

SEC("tp_btf/timer_expire_entry")
int handler_timer_expire_entry(__u64 *arguments)
{
	struct timer_list *timer = (void *)arguments[0];

	return enter_handler(HANDLER_TIMER, 0, (__u64)BPF_CORE_READ(timer, function), 0);
}

SEC("tp_btf/hrtimer_expire_entry")
int handler_hrtimer_expire_entry(__u64 *arguments)
{
	struct hrtimer *timer = (void *)arguments[0];

	return enter_handler(HANDLER_HRTIMER, 0, (__u64)BPF_CORE_READ(timer, function), 0);
}

/* The softirq that receives packets, if the CPU is directly in that. */
static __always_inline struct running_handler *receiving_softirq(struct interrupt_state *state)
{
	struct running_handler *running = handler_at(state, state->depth - 1);

	return state->depth && running->type == HANDLER_SOFTIRQ && running->number == SOFTIRQ_NET_RX
		       ? running
		       : NULL;
}

/* Only the end of a driver's poll is reported. It began when the one before it ended. */
SEC("tp_btf/napi_poll")
int handler_napi_poll(__u64 *arguments)
{
	struct napi_struct *napi = (void *)arguments[0];
	struct interrupt_state *state = this_cpus(&interrupt_states);
	struct running_handler *softirq = state ? receiving_softirq(state) : NULL;

	if (!softirq)
		return 0;
	struct running_handler poll = {
		.start = softirq->last_poll_end,
		.function = (__u64)BPF_CORE_READ(napi, poll),
		.type = HANDLER_NETWORK_POLL,
		.has_woken = softirq->has_woken,
	};

	finish_handler(state, &poll, &softirq->last_poll_end);
	return 0;
}

/* A packet for this machine is queued by its sender, and received before that call returns. */
SEC("tp_btf/softirq_raise")
int handler_softirq_raise(__u64 *arguments)
{
	struct interrupt_state *state = this_cpus(&interrupt_states);
	struct task_struct *task = bpf_get_current_task_btf();

	if (state && arguments[0] == SOFTIRQ_NET_RX && !receiving_softirq(state))
		state->sender = !state->depth && system_call_of(task) >= 0 ? task->pid : 0;
	return 0;
}
