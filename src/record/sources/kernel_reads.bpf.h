/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads of kernel memory through a plain number. From Linux 6.2 on, a cast lets one be a single
 * instruction, which gives 0 if it faults. The helper that older kernels need takes ten times as
 * long.
 */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

const volatile _Bool kernel_has_casts;

extern void *bpf_rdonly_cast(const void *object, __u32 type) __ksym __weak;

/* Any struct would do that begins with a number: a pointer would keep its type. */
struct rb_node {
	unsigned long __rb_parent_color;
} __attribute__((preserve_access_index));

static __always_inline void read_kernel(void *out, __u32 size, const void *address)
{
	if (!kernel_has_casts || size > sizeof(__u64)) {
		bpf_probe_read_kernel(out, size, address);
		return;
	}
	const void *readable = bpf_rdonly_cast(address, bpf_core_type_id_kernel(struct rb_node));

	if (size == sizeof(__u64))
		*(__u64 *)out = *(const __u64 *)readable;
	else if (size == sizeof(__u32))
		*(__u32 *)out = *(const __u32 *)readable;
	else if (size == sizeof(__u16))
		*(__u16 *)out = *(const __u16 *)readable;
	else
		*(__u8 *)out = *(const __u8 *)readable;
}

/* BPF_CORE_READ() is made of this. */
#undef bpf_core_read
#define bpf_core_read(out, size, address)                                                          \
	read_kernel(out, size, (const void *)__builtin_preserve_access_index(address))

static __always_inline __u64 kernel_word(const void *address)
{
	__u64 word;

	read_kernel(&word, sizeof(word), address);
	return word;
}
