/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The I/O that each traced thread is in the middle of, and which of it is wanted. */
#pragma once

#include "record/sources/capture.bpf.h"
#include "record/sources/io/areas.bpf.h"
#include "record/sources/io/names.bpf.h"
#include "record/sources/io/x86_64_calls.bpf.h"
#include "record/sources/lifetimes.bpf.h"

enum {
	FLUSHER_SLOTS = 61
};

struct thread_io {
	struct detailed_record call; /* its `start_ns` is 0 unless one is under way */
	__u64 arguments[ARGUMENT_PLACES];
	__u64 files[2]; /* that the call's descriptors had open as it began */
	/* Of its latest page fault. */
	__u64 fault_address;
	__u64 fault_start_ns;
	__u64 fault_code;
	__u64 read_bytes_before_fault;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread_io);
} thread_ios SEC(".maps");

/* The last traced thread that began to flush a file of a device, for as long as it is at it. */
struct flusher {
	__u64 time_ns;
	__u32 pid;
	__u32 tid;
	__u32 device;
};

static struct flusher flushers[FLUSHER_SLOTS];

static __always_inline struct flusher *flusher_of(__u32 device)
{
	__u64 slot = device % FLUSHER_SLOTS;

	barrier_var(slot);
	return &flushers[slot < FLUSHER_SLOTS ? slot : 0];
}

static __always_inline struct thread_io *io_of(struct task_struct *task)
{
	return bpf_task_storage_get(&thread_ios, task, NULL, 0);
}

static __always_inline struct thread_io *new_io_of(struct task_struct *task)
{
	return bpf_task_storage_get(&thread_ios, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
}

/* A thread that was moved into the cgroup is met here first, unless the schedule is recorded. */
static __always_inline struct thread_state *scoped_thread(struct task_struct *task)
{
	if (settings.scope != SCOPE_CGROUP)
		return known_thread(task);
	return is_in_cgroup(task) ? traced_thread(task) : NULL;
}

/* NULL unless its calls and faults are to be recorded now. */
static __always_inline struct thread_state *watched_thread(struct task_struct *task)
{
	struct thread_state *thread = is_recording() ? scoped_thread(task) : NULL;

	return thread && !thread->is_recorder ? thread : NULL;
}

static __always_inline bool is_file_op_wanted(__u8 op)
{
	return is_file_op_in(settings.events, op);
}

static __always_inline bool is_socket_op_wanted(__u8 op)
{
	return (settings.events & FLAG_NETWORKTRACE) &&
	       (op == OP_READ || op == OP_WRITE || op == OP_COPY || op == OP_SEND ||
		op == OP_RECEIVE);
}

/* clang-format off */
static const __u32 stacks_of_ops[OP_COUNT] = {
	[OP_OPEN] = STACKS_FILE_CREATE, [OP_CREATE] = STACKS_FILE_CREATE, [OP_MAP] = STACKS_FILE_CREATE,
	[OP_CLOSE] = STACKS_FILE_CLOSE,
	[OP_READ] = STACKS_FILE_READ, [OP_ADVISE] = STACKS_FILE_READ,
	[OP_WRITE] = STACKS_FILE_WRITE,
	[OP_COPY] = STACKS_FILE_READ | STACKS_FILE_WRITE,
	[OP_FLUSH] = STACKS_FILE_FLUSH,
	[OP_DELETE] = STACKS_FILE_DELETE,
	[OP_RENAME] = STACKS_FILE_RENAME,
	[OP_TRUNCATE] = STACKS_FILE_SET, [OP_ALLOCATE] = STACKS_FILE_SET, [OP_SET] = STACKS_FILE_SET,
	[OP_LOCK] = STACKS_FILE_SET,
	[OP_STAT] = STACKS_FILE_QUERY, [OP_ACCESS] = STACKS_FILE_QUERY, [OP_READLINK] = STACKS_FILE_QUERY,
	[OP_READDIR] = STACKS_FILE_LIST,
	[OP_RESERVE] = STACKS_VIRTUAL_ALLOC, [OP_COMMIT] = STACKS_VIRTUAL_ALLOC,
	[OP_DECOMMIT] = STACKS_VIRTUAL_FREE, [OP_RELEASE] = STACKS_VIRTUAL_FREE,
	[OP_RESIZE] = STACKS_VIRTUAL_ALLOC | STACKS_VIRTUAL_FREE,
};
/* clang-format on */

/* The stackwalk flags of the file operation, the transfer or the allocation that a call makes. */
static __always_inline __u32 stacks_of_call(const struct detailed_record *record)
{
	const struct call_detail *detail = &record->detail.call;
	__u64 op = record->event.call.op;
	__u32 stacks = detail->socket.family ? STACKS_NETWORK : 0;

	barrier_var(op);
	if (op < OP_COUNT && (op >= OP_RESERVE || detail->files[0].name || detail->files[1].name))
		stacks |= stacks_of_ops[op];
	return stacks;
}
