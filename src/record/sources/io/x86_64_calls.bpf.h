/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What each system call does to files, sockets or memory, and which arguments say to which. */
#pragma once

#include "record/sources/x86_64.bpf.h"

#define __NR_fchmodat2_ 452 /* newer than the headers that this is built with */

enum {
	PLANNED_CALLS = 512,
	ARGUMENT_PLACES = 8,
};

/*
 * These are places of arguments, from 1; 0 for none. A path without a descriptor is in the working
 * folder.
 */
struct operand_plan {
	__u8 descriptor;
	__u8 path;
	__u8 offset; /* for OP_COPY, a pointer to it */
};

struct call_plan {
	__u8 op;
	struct operand_plan first;
	__u8 size;
	__u8 flags; /* of an open, a write or a socket's call */
	struct operand_plan second;
};

/* clang-format off */
#define BY_DESCRIPTOR { 1 }
#define BY_PATH { 0, 1 }
#define BY_FOLDER_AND_PATH { 1, 2 }

static const struct call_plan call_plans[PLANNED_CALLS] = {
	[__NR_open] = { OP_OPEN, BY_PATH, .flags = 2 },
	[__NR_creat] = { OP_OPEN, BY_PATH },
	[__NR_openat] = { OP_OPEN, BY_FOLDER_AND_PATH, .flags = 3 },
	[__NR_openat2] = { OP_OPEN, BY_FOLDER_AND_PATH, .flags = 3 },
	[__NR_open_by_handle_at] = { OP_OPEN, .flags = 3 },
	[__NR_close] = { OP_CLOSE, BY_DESCRIPTOR },

	[__NR_read] = { OP_READ, BY_DESCRIPTOR, .size = 3 },
	[__NR_pread64] = { OP_READ, { 1, .offset = 4 }, .size = 3 },
	[__NR_readv] = { OP_READ, BY_DESCRIPTOR },
	[__NR_preadv] = { OP_READ, { 1, .offset = 4 } },
	[__NR_preadv2] = { OP_READ, { 1, .offset = 4 } },
	[__NR_write] = { OP_WRITE, BY_DESCRIPTOR, .size = 3 },
	[__NR_pwrite64] = { OP_WRITE, { 1, .offset = 4 }, .size = 3 },
	[__NR_writev] = { OP_WRITE, BY_DESCRIPTOR },
	[__NR_pwritev] = { OP_WRITE, { 1, .offset = 4 } },
	[__NR_pwritev2] = { OP_WRITE, { 1, .offset = 4 }, .flags = 6 },
	[__NR_sendfile] = { OP_COPY, { 2, .offset = 3 }, .size = 4, .second = { 1 } },
	[__NR_splice] = { OP_COPY, { 1, .offset = 2 }, .size = 5, .second = { 3, .offset = 4 } },
	[__NR_copy_file_range] = { OP_COPY, { 1, .offset = 2 }, .size = 5, .second = { 3, .offset = 4 } },

	[__NR_fsync] = { OP_FLUSH, BY_DESCRIPTOR },
	[__NR_fdatasync] = { OP_FLUSH, BY_DESCRIPTOR },
	[__NR_sync_file_range] = { OP_FLUSH, { 1, .offset = 2 }, .size = 3 },
	[__NR_syncfs] = { OP_FLUSH, BY_DESCRIPTOR },
	[__NR_sync] = { OP_FLUSH },
	[__NR_msync] = { OP_FLUSH, .size = 2 },

	[__NR_unlink] = { OP_DELETE, BY_PATH },
	[__NR_unlinkat] = { OP_DELETE, BY_FOLDER_AND_PATH },
	[__NR_rmdir] = { OP_DELETE, BY_PATH },
	[__NR_rename] = { OP_RENAME, BY_PATH, .second = { 0, 2 } },
	[__NR_renameat] = { OP_RENAME, BY_FOLDER_AND_PATH, .second = { 3, 4 } },
	[__NR_renameat2] = { OP_RENAME, BY_FOLDER_AND_PATH, .second = { 3, 4 } },
	[__NR_truncate] = { OP_TRUNCATE, { 0, 1, .offset = 2 } },
	[__NR_ftruncate] = { OP_TRUNCATE, { 1, .offset = 2 } },
	[__NR_fallocate] = { OP_ALLOCATE, { 1, .offset = 3 }, .size = 4 },
	[__NR_mkdir] = { OP_CREATE, BY_PATH },
	[__NR_mkdirat] = { OP_CREATE, BY_FOLDER_AND_PATH },
	[__NR_mknod] = { OP_CREATE, BY_PATH },
	[__NR_mknodat] = { OP_CREATE, BY_FOLDER_AND_PATH },
	[__NR_link] = { OP_CREATE, { 0, 2 } },
	[__NR_linkat] = { OP_CREATE, { 3, 4 } },
	[__NR_symlink] = { OP_CREATE, { 0, 2 } },
	[__NR_symlinkat] = { OP_CREATE, { 2, 3 } },
	[__NR_chmod] = { OP_SET, BY_PATH },
	[__NR_fchmod] = { OP_SET, BY_DESCRIPTOR },
	[__NR_fchmodat] = { OP_SET, BY_FOLDER_AND_PATH },
	[__NR_fchmodat2_] = { OP_SET, BY_FOLDER_AND_PATH },
	[__NR_chown] = { OP_SET, BY_PATH },
	[__NR_lchown] = { OP_SET, BY_PATH },
	[__NR_fchown] = { OP_SET, BY_DESCRIPTOR },
	[__NR_fchownat] = { OP_SET, BY_FOLDER_AND_PATH },
	[__NR_utime] = { OP_SET, BY_PATH },
	[__NR_utimes] = { OP_SET, BY_PATH },
	[__NR_futimesat] = { OP_SET, BY_FOLDER_AND_PATH },
	[__NR_utimensat] = { OP_SET, BY_FOLDER_AND_PATH },
	[__NR_flock] = { OP_LOCK, BY_DESCRIPTOR },
	[__NR_fcntl] = { OP_LOCK, BY_DESCRIPTOR },

	[__NR_stat] = { OP_STAT, BY_PATH },
	[__NR_lstat] = { OP_STAT, BY_PATH },
	[__NR_fstat] = { OP_STAT, BY_DESCRIPTOR },
	[__NR_newfstatat] = { OP_STAT, BY_FOLDER_AND_PATH },
	[__NR_statx] = { OP_STAT, BY_FOLDER_AND_PATH },
	[__NR_access] = { OP_ACCESS, BY_PATH },
	[__NR_faccessat] = { OP_ACCESS, BY_FOLDER_AND_PATH },
	[__NR_faccessat2] = { OP_ACCESS, BY_FOLDER_AND_PATH },
	[__NR_readlink] = { OP_READLINK, BY_PATH },
	[__NR_readlinkat] = { OP_READLINK, BY_FOLDER_AND_PATH },
	[__NR_getdents] = { OP_READDIR, BY_DESCRIPTOR, .size = 3 },
	[__NR_getdents64] = { OP_READDIR, BY_DESCRIPTOR, .size = 3 },
	[__NR_mmap] = { OP_MAP, { 5, .offset = 6 }, .size = 2 },
	[__NR_readahead] = { OP_ADVISE, { 1, .offset = 2 }, .size = 3 },
	[__NR_fadvise64] = { OP_ADVISE, { 1, .offset = 2 }, .size = 3 },

	[__NR_sendto] = { OP_SEND, BY_DESCRIPTOR, .flags = 4 },
	[__NR_sendmsg] = { OP_SEND, BY_DESCRIPTOR, .flags = 3 },
	[__NR_sendmmsg] = { OP_SEND, BY_DESCRIPTOR, .flags = 4 },
	[__NR_recvfrom] = { OP_RECEIVE, BY_DESCRIPTOR, .flags = 4 },
	[__NR_recvmsg] = { OP_RECEIVE, BY_DESCRIPTOR, .flags = 3 },
	[__NR_recvmmsg] = { OP_RECEIVE, BY_DESCRIPTOR, .flags = 4 },

	[__NR_mprotect] = { OP_COMMIT, .size = 2 },
	[__NR_madvise] = { OP_DECOMMIT, .size = 2 },
	[__NR_munmap] = { OP_RELEASE, .size = 2 },
	[__NR_mremap] = { OP_RESIZE, .size = 2 },
	[__NR_brk] = { OP_RESIZE },
};
/* clang-format on */

/* The plan of a call that is not listed has OP_NONE. */
static __always_inline const struct call_plan *plan_of(int number)
{
	__u64 index = (__u32)number;

	barrier_var(index);
	return &call_plans[index < PLANNED_CALLS ? index : PLANNED_CALLS - 1];
}

static __always_inline __u64 argument_at(const __u64 *arguments, __u8 place)
{
	return arguments[place % ARGUMENT_PLACES];
}
