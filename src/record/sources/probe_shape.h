/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What one BPF program needs to know to serve any tracepoint, and another any USDT probe. */
#pragma once

#include <linux/types.h>

#include "unwind/x86_64.h"

enum {
	MOST_PROBE_SHAPES = 4096,
	MOST_KERNEL_TIDS = 1 << 17,
	MOST_PROBE_ARGUMENTS = 12,
	MOST_TRACEPOINT_BYTES = 8192, /* the kernel's own limit */
	MOST_USDT_TEXTS = 4,
	USDT_TEXT_BYTES = 1024,
	NO_REGISTER = UNWIND_REGISTER_COUNT,
};

enum argument_kind {
	/* Of a USDT probe: offset + base + index * scale, or what is at that address. */
	ARGUMENT_VALUE,
	ARGUMENT_IN_MEMORY,
	/* Of a tracepoint: at the offset is the place and size of data that follows the fields. */
	ARGUMENT_DATA,
	ARGUMENT_RELATIVE_DATA,
	ARGUMENT_TASK_ID, /* there, the kernel's id of a thread that the event is about */
};

struct probe_argument {
	__s64 offset;
	__u8 kind;
	__u8 base;
	__u8 index;
	__u8 scale;
	__u8 size;
	__u8 has_text; /* what it points at is read too */
};

struct probe_shape {
	__u32 takes_stack;
	__u32 fixed_bytes; /* of a tracepoint's record */
	__u32 count;
	struct probe_argument arguments[MOST_PROBE_ARGUMENTS];
};

struct usdt_values {
	__u64 numbers[MOST_PROBE_ARGUMENTS];
	char texts[MOST_USDT_TEXTS * USDT_TEXT_BYTES]; /* one after another, each with its NUL */
};
