/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs and the recorder agree on: settings, counters and ring records. */
#pragma once

#include <linux/types.h>

#include "unwind/x86_64.h"

enum scope_kind {
	SCOPE_SYSTEM,
	SCOPE_TREE, /* the processes in the `roots` map, and all that they start */
	SCOPE_CGROUP,
};

enum root_state {
	ROOT_RUNNING = 1,
	ROOT_FROM_EXEC, /* our own child, which is not yet the command */
};

struct probe_settings {
	__u64 cgroup_id;
	__u64 wake_above_bytes; /* in the ring of samples */
	__u32 scope;
	__u32 pid_namespace; /* its inode number */
	__u32 outside_pid;   /* 0 in the machine's first namespace, which has no outside */
	__u32 wants_sample_stacks;
};

/* Per CPU. */
struct probe_losses {
	__u64 events;
	__u64 stacks;
	__u64 lifetimes;
};

enum {
	MOST_ROOTS = 1024,
	THREAD_NAME_SIZE = 16,
	EXEC_PATH_SIZE = 4096,
	EXEC_ARGUMENTS_SIZE = 24 << 10,
	MOST_KERNEL_FRAMES = 127,
	MOST_STACK_BYTES = 512 << 10,
};

enum lifetime_kind {
	LIFETIME_FOUND, /* the first sight of a thread that was already there */
	LIFETIME_BORN,
	LIFETIME_RENAME,
	LIFETIME_EXEC,
	LIFETIME_EXIT,
};

/* An exec's record is followed by the path and then the arguments. */
struct lifetime_record {
	__u64 time_ns;
	__u64 start_ns;
	__u32 kind;
	__u32 pid;
	__u32 tid; /* for an exec, the one that it had before */
	__u32 parent_pid;
	__u32 creator_pid; /* of the process that was running when this happened */
	__u32 inner_pid;   /* in its own PID namespace */
	__u32 uid;
	__u32 wait_status;
	__u32 path_size;
	__u32 arguments_size;
	__u8 is_kernel_thread;
	__u8 is_last_thread;
	__u8 are_arguments_cut;
	char name[THREAD_NAME_SIZE];
};

enum user_state {
	USER_NONE, /* a kernel thread, or inside exec or exit */
	USER_ADDRESS_ONLY,
	USER_STACK,
	USER_STACK_LOST,
	USER_32_BIT,
};

struct stack_span {
	__u64 address;
	__u32 size;
	__u32 is_short; /* the stack may go on above it */
};

/* The bytes of the spans follow, one after the other. */
struct sample_record {
	__u64 time_ns;
	__u32 cpu;
	__u32 pid;
	__u32 tid;
	__u16 user_state;
	__u16 kernel_frame_count;
	__u64 code_pages; /* mapped in its process; a fall means that code was unmapped */
	__u64 stack_top;
	struct stack_span spans[2];
	__u64 registers[UNWIND_REGISTER_COUNT];
	__u64 kernel_frames[MOST_KERNEL_FRAMES]; /* innermost first */
};
