/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Programs that knock, and the tracepoints and USDT probes that a session names. */
#pragma once

#include "provider/events/knock.h"
#include "record/sources/capture.bpf.h"
#include "record/sources/lifetimes.bpf.h"
#include "record/sources/probe_shape.h"

/* A recorder that has left a knock unanswered for so long is stopped, and is not waited for. */
#define ANSWER_WITHIN_NS 2000000000ULL

/* Any other result would hide the event from a perf that is recording it too. */
#define PASS_ON 1

/* When the oldest knock that is still unanswered came; or 0. */
volatile __u64 first_knock_ns;

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, __u64);
	__type(value, __u8);
} answered_knocks SEC(".maps");

SEC("tp_btf/fcntl_setlk")
int on_knock(__u64 *arguments)
{
	struct file_lock *lock = (void *)arguments[1];
	__u64 start = lock ? lock->fl_start : 0;
	struct task_struct *task = bpf_get_current_task_btf();
	struct lifetime_record record;

	if (!lock || (start & ~KNOCK_PAGE_MASK) != KNOCK_MARK)
		return 0;
	const struct thread_state *thread = traced_thread(task);

	if (!thread || !is_still_in_scope(task))
		return 0;
	describe_thread(task, thread, LIFETIME_KNOCK, &record);
	record.knock_start = start;
	record.knock_key = (lock->fl_end - start) ^ (__u64)thread->pid << KNOCK_NUMBER_BITS;
	if (bpf_map_lookup_elem(&answered_knocks, &record.knock_key))
		return 0;
	__u64 since_ns = first_knock_ns;

	if (!since_ns)
		first_knock_ns = since_ns = record.time_ns;
	if (send_lifetime(&record, sizeof(record), true) &&
	    record.time_ns < since_ns + ANSWER_WITHIN_NS)
		bpf_send_signal_thread(KNOCK_SIGNAL);
	return 0;
}

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* unless the session has probes */
	__type(key, __u32);
	__type(value, struct probe_shape);
} probe_shapes SEC(".maps");

struct tracepoint_record {
	struct event_record event;
	char bytes[MOST_TRACEPOINT_BYTES];
};

/* The kernel runs no tracepoint's program inside another's. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct tracepoint_record);
} tracepoint_scratch SEC(".maps");

struct usdt_record {
	struct event_record event;
	struct usdt_values values;
	__u64 registers[NO_REGISTER + 1]; /* the last is 0 */
};

/* For each thread, since a uprobe's program can be preempted. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct usdt_record);
} usdt_scratch SEC(".maps");

/* NULL while nothing is recorded. */
static __always_inline const struct probe_shape *
begin_probe(void *context, struct event_record *event, enum record_kind kind)
{
	__u32 number = bpf_get_attach_cookie(context);

	if (!is_recording())
		return NULL;
	event_begin(event, kind);
	event->probe.shape = number;
	return bpf_map_lookup_elem(&probe_shapes, &number);
}

/* It goes ahead of its event, as a record of its own. */
static __always_inline void send_probe_stack(void *context, struct event_record *event,
					     const struct thread_state *thread)
{
	event->kind++;
	event->time_ns--;
	send_with_copied_stacks(context, event, thread, false);
	event->time_ns++;
	event->kind--;
	event->captured = 0;
	event->probe.has_stack = true;
}

struct tracepoint_reading {
	const struct probe_shape *shape;
	const void *bytes;
	__u64 size;
	struct thread_id subject; /* the first thread in scope that it names, if any */
};

static long read_tracepoint_field(__u32 number, struct tracepoint_reading *reading)
{
	__u64 place = number;
	__u32 word = 0;

	barrier_var(place);
	if (place >= MOST_PROBE_ARGUMENTS)
		return 1;
	const struct probe_argument *field = &reading->shape->arguments[place];

	bpf_probe_read_kernel(&word, sizeof(word), reading->bytes + field->offset);
	if (field->kind == ARGUMENT_TASK_ID) {
		const struct thread_id *id = bpf_map_lookup_elem(&kernel_tids, &word);

		if (id && !reading->subject.tid)
			reading->subject = *id;
		return 0;
	}
	__u64 end = (word & 0xffff) + (word >> 16) +
		    (field->kind == ARGUMENT_RELATIVE_DATA ? field->offset + sizeof(word) : 0);

	reading->size = end > reading->size ? end : reading->size;
	return 0;
}

/*
 * An event counts if it happens on a thread in scope, or is about one, as a wake-up from outside
 * is. A tracepoint can be anywhere, so no thread is given its state here.
 */
SEC("tracepoint")
int on_tracepoint(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct tracepoint_record *record = this_cpus(&tracepoint_scratch);
	const struct thread_state *thread = task->pid ? known_thread(task) : NULL;
	struct tracepoint_reading reading = {
		record ? begin_probe(context, &record->event, RECORD_TRACEPOINT) : NULL,
		(const void *)address_of(context)
	};

	if (!record || !reading.shape || (thread && thread->is_recorder))
		return PASS_ON;
	bool is_ours =
		thread ? is_still_in_scope(task) : !task->pid && settings.scope == SCOPE_SYSTEM;

	reading.size = reading.shape->fixed_bytes;
	bpf_loop(reading.shape->count, read_tracepoint_field, &reading, 0);
	if (!is_ours && !reading.subject.tid)
		return PASS_ON;
	event_set_thread(&record->event, task, thread);
	if (!is_ours && settings.scope != SCOPE_SYSTEM) {
		record->event.pid = reading.subject.pid;
		record->event.tid = reading.subject.tid;
	}
	if (is_ours && reading.shape->takes_stack)
		send_probe_stack(context, &record->event, thread);
	__u64 size = reading.size;

	barrier_var(size);
	if (size > MOST_TRACEPOINT_BYTES ||
	    bpf_probe_read_kernel(record->bytes, size, reading.bytes) != 0) {
		COUNT_LOSS(events);
		return PASS_ON;
	}
	record->event.probe.size = size;
	event_send(&record->event, sizeof(record->event) + size);
	return PASS_ON;
}

struct usdt_reading {
	const struct probe_shape *shape;
	struct usdt_record *record;
};

static long read_usdt_argument(__u32 number, struct usdt_reading *reading)
{
	struct usdt_record *record = reading->record;
	__u64 place = number;

	barrier_var(place);
	if (place >= MOST_PROBE_ARGUMENTS)
		return 1;
	const struct probe_argument *argument = &reading->shape->arguments[place];
	__u64 base = argument->base;
	__u64 index = argument->index;
	__u64 size = argument->size;
	__u64 used = record->event.probe.size - sizeof(record->values.numbers);

	barrier_var(used);
	if (base > NO_REGISTER || index > NO_REGISTER || size > sizeof(__u64))
		return 1;
	__u64 value = argument->offset + record->registers[base] +
		      record->registers[index] * argument->scale;

	if (argument->kind == ARGUMENT_IN_MEMORY) {
		const void *address = (const void *)value;

		value = 0;
		bpf_probe_read_user(&value, size, address);
	}
	record->values.numbers[place] = value;
	if (!argument->has_text || used > sizeof(record->values.texts) - USDT_TEXT_BYTES)
		return 0;
	long length = bpf_probe_read_user_str(record->values.texts + used, USDT_TEXT_BYTES,
					      (const void *)value);

	record->event.probe.size += length > 0 ? length : 1; /* a failed read leaves zeros */
	return 0;
}

SEC("uprobe")
int on_usdt(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct thread_state *thread = traced_thread(task);

	if (!thread || thread->is_recorder || !is_still_in_scope(task))
		return 0;
	struct usdt_reading reading = { .record = bpf_task_storage_get(
						&usdt_scratch, task, NULL,
						BPF_LOCAL_STORAGE_GET_F_CREATE) };

	if (!reading.record) {
		COUNT_LOSS(events);
		return 0;
	}
	struct event_record *event = &reading.record->event;

	reading.shape = begin_probe(context, event, RECORD_USDT);
	if (!reading.shape)
		return 0;
	event_set_thread(event, task, thread);
	if (reading.shape->takes_stack)
		send_probe_stack(context, event, thread);
	number_registers(user_registers(task), reading.record->registers);
	event->probe.size = sizeof(reading.record->values.numbers);
	bpf_loop(reading.shape->count, read_usdt_argument, &reading, 0);
	__u64 size = event->probe.size;

	barrier_var(size);
	if (size <= sizeof(struct usdt_values))
		event_send(event, sizeof(*event) + size);
	return 0;
}
