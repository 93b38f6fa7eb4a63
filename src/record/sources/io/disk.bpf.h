/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Disk I/O. A bio is described as it is queued, when its cause is still at hand. The requests that
 * the disk gets carry only their sectors, and the recorder matches the two, however they were
 * merged or split.
 */
#pragma once

#include "record/sources/io/bio_files.bpf.h"

#define REQUEST_OP_MASK 0xff

/* As for io_uring's. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct detailed_record);
} bio_records SEC(".maps");

static __always_inline enum disk_op disk_op_of(__u32 flags)
{
	switch (flags & REQUEST_OP_MASK) {
	case REQ_OP_READ:
		return DISK_OP_READ;
	case REQ_OP_WRITE:
	case REQ_OP_ZONE_APPEND:
	case REQ_OP_WRITE_ZEROES:
		return DISK_OP_WRITE;
	case REQ_OP_FLUSH:
		return DISK_OP_FLUSH;
	case REQ_OP_DISCARD:
	case REQ_OP_SECURE_ERASE:
		return DISK_OP_DISCARD;
	default:
		return DISK_OP_OTHER;
	}
}

static __always_inline __u32 stacks_of_bio(const struct bio_detail *detail)
{
	if (!detail->range.bytes)
		return STACKS_DISK_FLUSH;
	return detail->range.op == DISK_OP_READ ? STACKS_DISK_READ : STACKS_DISK_WRITE;
}

/* Apart, so that its frame and those of naming a file do not add up past the limit. */
static __noinline void send_bio_with_stacks(void *arguments, struct event_record *event,
					    const struct thread_state *thread)
{
	send_with_remembered_stacks(arguments, event, thread, SITE_BIO);
}

SEC("tp_btf/block_bio_queue")
int disk_bio_queued(__u64 *arguments)
{
	struct bio *bio = (void *)arguments[0];
	struct task_struct *task = bpf_get_current_task_btf();
	struct detailed_record *record = this_cpus(&bio_records);
	__u32 flags = bio->bi_opf;

	/* A device without requests, such as a logical volume, queues bios of its own on a disk. */
	if (!is_recording || !record || !BPF_CORE_READ(bio, bi_bdev, bd_disk, queue, mq_ops) ||
	    disk_op_of(flags) == DISK_OP_OTHER)
		return 0;
	bool is_in_interrupt = !task->pid || !kernel_stack_depth(task, arguments);
	const struct thread_state *thread = is_in_interrupt		     ? NULL
					    : settings.scope == SCOPE_SYSTEM ? traced_thread(task)
									     : scoped_thread(task);
	struct bio_detail *detail = &record->detail.bio;

	event_begin(&record->event, RECORD_BIO);
	event_set_thread(&record->event, task, thread);
	*detail = (struct bio_detail){
		{ (__u64)BPF_CORE_READ(bio, bi_bdev, bd_disk), bio->bi_iter.bi_sector,
		  bio->bi_iter.bi_size, disk_op_of(flags) },
		.file_offset = NO_OFFSET,
		.needs_flush = HAS_REQUEST_FLAG(flags, __REQ_PREFLUSH) |
			       HAS_REQUEST_FLAG(flags, __REQ_FUA),
		.is_recorders = thread && thread->is_recorder,
	};
	describe_bio(address_of(bio),
		     detail->range.bytes && (flags & REQUEST_OP_MASK) <= REQ_OP_WRITE, record);
	if (!is_traced_id(record->event.tid))
		return 0;
	if ((settings.stacks & DISK_STACKS) && (settings.stacks & stacks_of_bio(detail)) &&
	    thread && !detail->inferred_ns && !detail->is_recorders)
		send_bio_with_stacks(arguments, &record->event, thread);
	else
		event_send(&record->event, sizeof(*record));
	return 0;
}

static __always_inline int send_request(struct request *request, enum request_step step,
					bool has_failed)
{
	struct gendisk *disk = BPF_CORE_READ(request, q, disk);
	enum disk_op op = disk_op_of(request->cmd_flags);
	struct detailed_record record = {};

	if (!is_recording || !disk || op == DISK_OP_OTHER)
		return 0;
	event_begin(&record.event, RECORD_DISK_REQUEST);
	record.detail.request = (struct request_detail){ { (__u64)disk, request->__sector,
							   request->__data_len, op },
							 address_of(request),
							 step,
							 has_failed };
	if (step == REQUEST_ISSUED)
		BPF_CORE_READ_STR_INTO(&record.detail.request.disk_name, disk, disk_name);
	event_send(&record.event, sizeof(record));
	return 0;
}

SEC("tp_btf/block_rq_issue")
int disk_request_issued(__u64 *arguments)
{
	return send_request((void *)arguments[0], REQUEST_ISSUED, false);
}

SEC("tp_btf/block_rq_requeue")
int disk_request_requeued(__u64 *arguments)
{
	return send_request((void *)arguments[0], REQUEST_REQUEUED, false);
}

SEC("tp_btf/block_rq_complete")
int disk_request_completed(__u64 *arguments)
{
	struct request *request = (void *)arguments[0];

	if ((__u32)arguments[2] < request->__data_len) /* the rest is to come */
		return 0;
	return send_request(request, REQUEST_COMPLETED, (__u8)arguments[1]);
}
