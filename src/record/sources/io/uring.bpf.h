/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* io_uring's requests. The recorder joins each submission to its completion. */
#pragma once

#include "record/sources/io/sockets.bpf.h"
#include "record/sources/io/thread_io.bpf.h"
#include "record/sources/io/uring_ops.h"

#define REQ_F_FIXED_FILE 0x1
#define REQ_F_CQE_SKIP 0x40
#define SPLICE_F_FD_IN_FIXED (1U << 31)

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct io_cqe {
	__s32 res;
	int fd;
};

/* It begins with the fields of its opcode, which are one of the structs below. */
struct io_kiocb {
	struct file *file;
	__u8 opcode;
	unsigned int flags;
	struct io_cqe cqe;
};

struct io_rw {
	struct kiocb kiocb;
	__u32 len;
};

struct io_splice {
	long long off_out;
	long long off_in;
	__u64 len;
	int splice_fd_in;
	unsigned int flags;
};

struct io_sync {
	long long len;
	long long off;
};

struct io_ftrunc {
	long long len;
};

struct io_sr_msg {
	unsigned int msg_flags;
};

struct io_close {
	int fd;
	__u32 file_slot;
};

struct open_how {
	__u64 flags;
};

/* Newer kernels wrap the pointer to a name in this. */
struct delayed_filename {
	void *__incomplete_filename;
};

#define DECLARE_NAMING_REQUESTS(flavour, name_type)                                                \
	struct io_open##flavour {                                                                  \
		int dfd;                                                                           \
		__u32 file_slot;                                                                   \
		name_type filename;                                                                \
		struct open_how how;                                                               \
	};                                                                                         \
	struct io_statx##flavour {                                                                 \
		int dfd;                                                                           \
		name_type filename;                                                                \
	};                                                                                         \
	struct io_unlink##flavour {                                                                \
		int dfd;                                                                           \
		name_type filename;                                                                \
	};                                                                                         \
	struct io_mkdir##flavour {                                                                 \
		int dfd;                                                                           \
		name_type filename;                                                                \
	};                                                                                         \
	struct io_rename##flavour {                                                                \
		int old_dfd;                                                                       \
		int new_dfd;                                                                       \
		name_type oldpath;                                                                 \
		name_type newpath;                                                                 \
	}

DECLARE_NAMING_REQUESTS(, struct filename *);
DECLARE_NAMING_REQUESTS(___delayed, struct delayed_filename);

#pragma clang attribute pop

/* A struct filename begins with a pointer to its text. */
#define NAME_IN_REQUEST(request, type, folder, field)                                              \
	name_given(BPF_CORE_READ((struct type *)(request), folder),                                \
		   kernel_word((void *)kernel_word(                                                \
			   bpf_core_type_exists(struct delayed_filename)                           \
				   ? (void *)&((struct type##___delayed *)(request))->field        \
				   : (void *)&((struct type *)(request))->field)),                 \
		   true)

static __always_inline __u8 op_of_request(struct io_kiocb *request)
{
	__u64 opcode = BPF_CORE_READ(request, opcode);

	barrier_var(opcode);
	return opcode < URING_OPCODES ? uring_ops[opcode].op : OP_NONE;
}

static __always_inline void describe_splice(struct io_splice *splice, struct file *out,
					    struct call_detail *detail)
{
	if (!(BPF_CORE_READ(splice, flags) & SPLICE_F_FD_IN_FIXED))
		describe_file(
			open_file(bpf_get_current_task_btf(), BPF_CORE_READ(splice, splice_fd_in)),
			BPF_CORE_READ(splice, off_in), &detail->files[0]);
	describe_file(out, BPF_CORE_READ(splice, off_out), &detail->files[1]);
	detail->size = BPF_CORE_READ(splice, len);
}

/* The file of a registered descriptor is known only at the end. */
__noinline int describe_submission(struct detailed_record *record)
{
	if (!record)
		return 0;
	struct task_struct *task = bpf_get_current_task_btf();
	struct call_detail *detail = &record->detail.call;
	struct io_kiocb *request = (void *)detail->request;
	struct file_use *use = &detail->files[0];
	__u64 flags = BPF_CORE_READ_BITFIELD_PROBED(request, flags);
	bool is_registered = flags & REQ_F_FIXED_FILE;
	struct file *file = is_registered ? NULL : open_file(task, BPF_CORE_READ(request, cqe.fd));

	detail->size = use->offset = detail->files[1].offset = NO_OFFSET;
	record->event.call.is_success_silent = !!(flags & REQ_F_CQE_SKIP);
	if (is_socket_op_wanted(record->event.call.op))
		describe_socket((__u64)file, false, &detail->socket);
	if (!is_file_op_wanted(record->event.call.op))
		return 0;
	switch (record->event.call.op) {
	case OP_OPEN:
		use->name = NAME_IN_REQUEST(request, io_open, dfd, filename);
		detail->size = BPF_CORE_READ((struct io_open *)request, how.flags);
		return 0;
	case OP_STAT:
		use->name = NAME_IN_REQUEST(request, io_statx, dfd, filename);
		return 0;
	case OP_DELETE:
		use->name = NAME_IN_REQUEST(request, io_unlink, dfd, filename);
		return 0;
	case OP_CREATE:
		use->name = NAME_IN_REQUEST(request, io_mkdir, dfd, filename);
		return 0;
	case OP_RENAME:
		use->name = NAME_IN_REQUEST(request, io_rename, old_dfd, oldpath);
		detail->files[1].name = NAME_IN_REQUEST(request, io_rename, new_dfd, newpath);
		return 0;
	case OP_COPY:
		describe_splice((void *)request, file, detail);
		return 0;
	case OP_CLOSE:
		if (!BPF_CORE_READ((struct io_close *)request, file_slot))
			describe_file(
				open_file(task, BPF_CORE_READ((struct io_close *)request, fd)),
				NO_OFFSET, use);
		return 0;
	case OP_READ:
	case OP_WRITE:
		use->offset = BPF_CORE_READ((struct io_rw *)request, kiocb.ki_pos);
		detail->size = BPF_CORE_READ((struct io_rw *)request, len);
		break;
	case OP_ALLOCATE:
		use->offset = BPF_CORE_READ((struct io_sync *)request, off);
		detail->size = BPF_CORE_READ((struct io_sync *)request, len);
		break;
	case OP_TRUNCATE:
		if (bpf_core_type_exists(struct io_ftrunc))
			use->offset = BPF_CORE_READ((struct io_ftrunc *)request, len);
		break;
	default:
		break;
	}
	describe_file(file, use->offset, use);
	if (is_registered)
		use->name = NAME_UNKNOWN;
	return 0;
}

static __always_inline void describe_completion(struct detailed_record *record)
{
	struct call *call = &record->event.call;
	struct call_detail *detail = &record->detail.call;
	struct io_kiocb *request = (void *)detail->request;
	struct file *file = BPF_CORE_READ(request, file);

	call->result = BPF_CORE_READ(request, cqe.res);
	if (call->op == OP_OPEN && call->result >= 0 &&
	    !BPF_CORE_READ((struct io_open *)request, file_slot))
		file = open_file(bpf_get_current_task_btf(), call->result);
	__s64 end = call->op == OP_COPY ? BPF_CORE_READ(file, f_pos)
					: BPF_CORE_READ((struct io_rw *)request, kiocb.ki_pos);

	if (is_file_op_wanted(call->op))
		describe_file(file, end - (call->result > 0 ? call->result : 0), &detail->files[0]);
	call->has_appended = call->op == OP_WRITE &&
			     (BPF_CORE_READ((struct io_rw *)request, kiocb.ki_flags) & RWF_APPEND);
	if (is_socket_op_wanted(call->op) && call->result > 0 &&
	    !(call->op == OP_RECEIVE &&
	      (BPF_CORE_READ((struct io_sr_msg *)request, msg_flags) & MOVES_NO_DATA)))
		describe_socket((__u64)file, call->op != OP_READ && call->op != OP_RECEIVE,
				&detail->socket);
}

/*
 * Both steps run in a thread of the process that has the ring. Returns that, if the step is wanted.
 */
static __always_inline const struct thread_state *begin_step(__u64 request, enum record_kind kind,
							     struct detailed_record *record)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct thread_state *thread = watched_thread(task);
	__u8 op = thread ? op_of_request((void *)request) : OP_NONE;

	if (!thread || (!is_file_op_wanted(op) && !is_socket_op_wanted(op)))
		return NULL;
	event_begin(&record->event, kind);
	event_set_thread(&record->event, task, thread);
	record->event.call.start_ns = record->event.time_ns;
	record->event.call.number = BPF_CORE_READ((struct io_kiocb *)request, opcode);
	record->event.call.op = op;
	__builtin_memset(&record->detail, 0, sizeof(record->detail));
	record->detail.call.request = request;
	return thread;
}

/* Too large for the stack, beside what naming a file takes. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct detailed_record);
} uring_records SEC(".maps");

static __always_inline int record_submission(__u64 *arguments)
{
	struct detailed_record *record = bpf_map_lookup_elem(&uring_records, &(__u32){ 0 });
	const struct thread_state *thread = record ? begin_step(address_of((void *)arguments[0]),
								RECORD_RING_SUBMISSION, record)
						   : NULL;

	if (!record || !thread)
		return 0;
	describe_submission(record);
	if ((settings.stacks & CALL_STACKS) && (settings.stacks & stacks_of_call(record)))
		send_with_remembered_stacks(arguments, &record->event, thread,
					    SITE_RING_SUBMISSION);
	else
		event_send(&record->event, sizeof(*record));
	return 0;
}

/* The tracepoint was renamed in Linux 6.4. */
SEC("tp_btf/io_uring_submit_sqe")
int uring_submit_sqe(__u64 *arguments)
{
	return record_submission(arguments);
}

SEC("tp_btf/io_uring_submit_req")
int uring_submit_req(__u64 *arguments)
{
	return record_submission(arguments);
}

SEC("tp_btf/io_uring_complete")
int uring_complete(__u64 *arguments)
{
	struct detailed_record *record = bpf_map_lookup_elem(&uring_records, &(__u32){ 1 });

	if (!record || !begin_step(arguments[1], RECORD_RING_COMPLETION, record))
		return 0;
	describe_completion(record);
	event_send(&record->event, sizeof(*record));
	return 0;
}
