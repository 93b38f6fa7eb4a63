/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What io_uring's opcodes do to files and sockets. The numbers are the kernel's interface. */
#pragma once

#include "record/sources/io/details.h"

enum {
	URING_OPCODES = 62
};

/* clang-format off */
static const struct uring_op {
	__u8 op;
	char name[30];
	__u8 is_vectored; /* its length counts buffers */
} uring_ops[URING_OPCODES] = {
	[1] = { OP_READ, "io_uring:readv", 1 },
	[2] = { OP_WRITE, "io_uring:writev", 1 },
	[3] = { OP_FLUSH, "io_uring:fsync" },
	[4] = { OP_READ, "io_uring:read_fixed" },
	[5] = { OP_WRITE, "io_uring:write_fixed" },
	[8] = { OP_FLUSH, "io_uring:sync_file_range" },
	[9] = { OP_SEND, "io_uring:sendmsg" },
	[10] = { OP_RECEIVE, "io_uring:recvmsg" },
	[17] = { OP_ALLOCATE, "io_uring:fallocate" },
	[18] = { OP_OPEN, "io_uring:openat" },
	[19] = { OP_CLOSE, "io_uring:close" },
	[21] = { OP_STAT, "io_uring:statx" },
	[22] = { OP_READ, "io_uring:read" },
	[23] = { OP_WRITE, "io_uring:write" },
	[24] = { OP_ADVISE, "io_uring:fadvise" },
	[26] = { OP_SEND, "io_uring:send" },
	[27] = { OP_RECEIVE, "io_uring:recv" },
	[28] = { OP_OPEN, "io_uring:openat2" },
	[30] = { OP_COPY, "io_uring:splice" },
	[35] = { OP_RENAME, "io_uring:renameat" },
	[36] = { OP_DELETE, "io_uring:unlinkat" },
	[37] = { OP_CREATE, "io_uring:mkdirat" },
	[47] = { OP_SEND, "io_uring:send_zc" },
	[48] = { OP_SEND, "io_uring:sendmsg_zc" },
	[55] = { OP_TRUNCATE, "io_uring:ftruncate" },
	[60] = { OP_READ, "io_uring:readv_fixed", 1 },
	[61] = { OP_WRITE, "io_uring:writev_fixed", 1 },
};
/* clang-format on */
