/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Page faults. A tracepoint sees each begin, and a perf event sees it end, and knows if it was
 * hard.
 */
#pragma once

#include "record/sources/io/thread_io.bpf.h"

struct bpf_perf_event_data {
	struct pt_regs registers;
	__u64 sample_period;
	__u64 address;
};

static __always_inline __u64 bytes_read_by(struct task_struct *task)
{
	return bpf_core_field_exists(task->ioac.read_bytes) ? task->ioac.read_bytes : 0;
}

static __always_inline int begin_fault(__u64 *arguments)
{
	struct task_struct *task = bpf_get_current_task_btf();
	/* Reading a user's stack from here can fault too, in the middle of a real one. */
	struct thread_io *io =
		!task->pagefault_disabled && watched_thread(task) ? new_io_of(task) : NULL;

	if (!io)
		return 0;
	io->fault_address = arguments[0];
	io->fault_code = arguments[2];
	io->read_bytes_before_fault = bytes_read_by(task);
	io->fault_start_ns = bpf_ktime_get_boot_ns();
	return 0;
}

SEC("tp_btf/page_fault_user")
int fault_in_program(__u64 *arguments)
{
	return begin_fault(arguments);
}

SEC("tp_btf/page_fault_kernel")
int fault_in_kernel(__u64 *arguments)
{
	return begin_fault(arguments);
}

static __always_inline enum fault_type type_of_soft_fault(struct vm_area_struct *area, __u64 code)
{
	bool has_file = BPF_CORE_READ(area, vm_file);

	if ((code & FAULT_BY_WRITE) && !(BPF_CORE_READ(area, vm_flags) & VM_SHARED) &&
	    (has_file || (code & FAULT_PAGE_WAS_PRESENT)))
		return FAULT_COPY_ON_WRITE;
	return has_file || (code & FAULT_PAGE_WAS_PRESENT) ? FAULT_TRANSITION : FAULT_DEMAND_ZERO;
}

/* Returns the thread, if its fault is wanted. */
static __always_inline const struct thread_state *
describe_fault(__u64 address, enum record_kind kind, struct detailed_record *record)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct thread_state *thread = watched_thread(task);
	const struct thread_io *io = thread ? io_of(task) : NULL;
	struct fault_detail *detail = &record->detail.fault;

	if (!thread)
		return NULL;
	event_begin(&record->event, kind);
	event_set_thread(&record->event, task, thread);
	__builtin_memset(&record->detail, 0, sizeof(record->detail));
	record->event.fault.address = address;
	record->event.fault.start_ns = record->event.time_ns;
	if (io && io->fault_address == address) {
		record->event.fault.start_ns = io->fault_start_ns;
		detail->read_bytes = bytes_read_by(task) - io->read_bytes_before_fault;
	}
	struct vm_area_struct *area = (void *)find_area(address);
	struct file *file = BPF_CORE_READ(area, vm_file);

	if (kind == RECORD_SOFT_FAULT)
		detail->type = type_of_soft_fault(area, io ? io->fault_code : 0);
	if (file) {
		describe_file(file, offset_in_file(area, address) & -PAGE_BYTES, &detail->file);
	} else {
		detail->file.name = !area			? NAME_UNKNOWN
				    : kind == RECORD_HARD_FAULT ? NAME_SWAP
								: NAME_ANONYMOUS;
		detail->file.offset = NO_OFFSET;
	}
	return thread;
}

/* Too large for the stack, beside what naming a file takes. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct detailed_record);
} fault_records SEC(".maps");

/* The kernel runs one perf event's program at a time on a CPU, so these two share a record. */
SEC("perf_event")
int on_hard_fault(struct bpf_perf_event_data *fault)
{
	struct detailed_record *record = this_cpus(&fault_records);
	const struct thread_state *thread =
		record ? describe_fault(fault->address, RECORD_HARD_FAULT, record) : NULL;

	if (!record || !thread)
		return 0;
	if (settings.stacks & STACKS_HARD_FAULT)
		send_with_copied_stacks(fault, &record->event, thread, true);
	else
		event_send(&record->event, sizeof(*record));
	return 0;
}

SEC("perf_event")
int on_soft_fault(struct bpf_perf_event_data *fault)
{
	struct detailed_record *record = this_cpus(&fault_records);
	const struct thread_state *thread =
		record ? describe_fault(fault->address, RECORD_SOFT_FAULT, record) : NULL;

	if (!record || !thread)
		return 0;
	if ((settings.stacks & SOFT_FAULT_STACKS) &&
	    (settings.stacks & STACKS_TRANSITION << (record->detail.fault.type - FAULT_TRANSITION)))
		send_with_remembered_stacks(fault, &record->event, thread, SITE_SOFT_FAULT);
	else
		event_send(&record->event, sizeof(*record));
	return 0;
}
