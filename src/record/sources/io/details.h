/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the records of calls, disks and faults carry, and the records that define names. */
#pragma once

#include <linux/types.h>

#include "record/flag_bits.h"

/* A file's name is a hash of its path, with the top bit set; or else one of these. */
enum fixed_name {
	NAME_NONE, /* what is there is not a file */
	NAME_UNKNOWN,
	NAME_OUTSIDE,
	NAME_JOURNAL,
	NAME_METADATA,
	NAME_SWAP,
	NAME_FREE_SPACE,
	NAME_ALL_FILES,
	NAME_ANONYMOUS,
	FIXED_NAME_COUNT,
};

/* The result of a call whose end was not seen. */
#define RESULT_UNSEEN (-0x7fffffffffffffffLL - 1)

enum {
	LONGEST_PATH = 4096,
	NAME_SLOTS = 1 << 16,
	DISK_NAME_SIZE = 32,
	NO_OFFSET = -1,
	NO_SIZE = -1,
};

/*
 * The text that a program gave follows, and then the names on the way from there to the root, each
 * ending in NUL.
 */
struct name_record {
	__u64 name;
	__u32 device; /* if the way ends at the root of that file system, wherever it is mounted */
	__u16 given_size;
	__u16 walked_size;
	__u32 is_cut;
};

enum call_op {
	OP_NONE,
	OP_OPEN,
	OP_CLOSE,
	OP_READ,
	OP_WRITE,
	OP_COPY, /* from the first file to the second */
	OP_FLUSH,
	OP_DELETE,
	OP_RENAME,
	OP_TRUNCATE,
	OP_ALLOCATE,
	OP_CREATE,
	OP_SET,
	OP_LOCK,
	OP_STAT,
	OP_ACCESS,
	OP_READLINK,
	OP_READDIR,
	OP_MAP,
	OP_ADVISE,
	/* These are not done to files. */
	OP_SEND,
	OP_RECEIVE,
	OP_RESERVE,
	OP_COMMIT,
	OP_DECOMMIT,
	OP_RELEASE,
	OP_RESIZE,
	OP_COUNT,
};

/* `flags` are of enum event_flag. */
static inline _Bool is_file_op_in(unsigned flags, __u8 op)
{
	if (flags & FLAG_FILE_IO)
		return op != OP_NONE && op < OP_SEND;
	return (flags & FLAG_FILENAME) && (op == OP_OPEN || op == OP_DELETE || op == OP_RENAME);
}

struct call {
	__u64 start_ns;
	__s64 result;
	__s16 number; /* of the system call, or io_uring's opcode */
	__u8 op;
	/* For io_uring: */
	__u8 is_success_silent; /* only a failure will be reported */
	__u8 has_appended;
};

struct file_use {
	__u64 name;
	__s64 offset : 63;
	__u64 is_deleted : 1;
};

/* Ports are in the network's byte order. */
struct socket_use {
	__u8 local_address[16];
	__u8 remote_address[16];
	__u16 local_port;
	__u16 remote_port;
	__u8 family; /* 0 if there is no socket */
	__u8 protocol;
	__u8 is_sending;
};

struct call_detail {
	union {
		struct file_use files[2];
		struct {
			__u64 address;
			__u64 new_size;
		} memory;
	};
	struct socket_use socket;
	__s64 size; /* that was asked for; but of several messages, the bytes that moved */
	union {
		__u64 open_flags;
		__u64 request; /* of io_uring; the flags of its opens are in `size` */
	};
};

enum disk_op {
	DISK_OP_READ,
	DISK_OP_WRITE,
	DISK_OP_FLUSH,
	DISK_OP_DISCARD,
	DISK_OP_OTHER,
};

/* A folio of the page cache that was clean. */
struct dirtying {
	__u64 cache; /* tells the file's pages from any other's */
	__u64 name;
	__u32 index;
	__u8 order;
	__u8 is_recorders;
};

struct disk_range {
	__u64 disk; /* the address of the kernel's struct */
	__u64 sector;
	__u32 bytes;
	__u32 op;
};

/*
 * A piece of I/O on its way into a disk's queue. The event's thread is behind it, unless its pages
 * were dirtied by another.
 */
struct bio_detail {
	struct disk_range range;
	__u64 name;
	__s64 file_offset;
	__u64 cache;	      /* if it writes back a file's pages */
	__u64 inferred_ns;    /* when that thread did what makes it responsible; 0 if it queued this
				 itself */
	__u8 is_in_one_piece; /* in the file as it is on the disk */
	__u8 needs_flush;
	__u8 is_recorders;
};

enum request_step {
	REQUEST_ISSUED,
	REQUEST_REQUEUED,
	REQUEST_COMPLETED,
};

/* What the disk is given: bios, or parts of them. */
struct request_detail {
	struct disk_range range;
	__u64 request;
	__u32 step;
	__u32 has_failed;
	char disk_name[DISK_NAME_SIZE];
};

enum fault_type {
	FAULT_HARD,
	FAULT_TRANSITION,
	FAULT_DEMAND_ZERO,
	FAULT_COPY_ON_WRITE,
};

struct fault_detail {
	struct file_use file;
	__u64 read_bytes;
	__u32 type;
};
