/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds what the current process has mapped at an address. bpf_find_vma() fails whenever another
 * thread is changing a mapping, so this reads the kernel's maple tree without a lock, and checks
 * the answer.
 */
#pragma once

#include "record/sources/io/kernel.bpf.h"

/* A node is its parent, its pivots and one more slot than those. A pointer to it has its type. */
enum {
	MAPLE_NODE_BYTES = 256,
	MAPLE_TYPE_SHIFT = 3,
	MAPLE_TYPE_MASK = 0xf,
	MAPLE_LEAF = 1,
	MAPLE_WITH_GAPS = 3,
	MAPLE_PIVOTS = 15,
	MAPLE_PIVOTS_WITH_GAPS = 9,
	PIVOTS_PER_READ = 5, /* the stack has no room for all */
	MOST_MAPLE_LEVELS = 12,
};

struct area_search {
	__u64 address;
	__u64 entry;
};

static long descend(__u32 level, struct area_search *search)
{
	const __u64 *node = (const __u64 *)(search->entry & -(__u64)MAPLE_NODE_BYTES);
	__u32 type = search->entry >> MAPLE_TYPE_SHIFT & MAPLE_TYPE_MASK;
	__u32 count = type == MAPLE_WITH_GAPS ? MAPLE_PIVOTS_WITH_GAPS : MAPLE_PIVOTS;
	__u32 reaching = 0; /* a bit for each slot that ends at or after the address */

	for (int first = 0; first < MAPLE_PIVOTS; first += PIVOTS_PER_READ) {
		__u64 pivots[PIVOTS_PER_READ];

		if (bpf_probe_read_kernel(pivots, sizeof(pivots), node + 1 + first) != 0)
			return 1;
		/*
		 * Sums rather than branches, which the verifier would follow one by one. An
		 * address's top bit is clear, and only the last pivot's is set.
		 */
		for (int i = 0; i < PIVOTS_PER_READ; i++)
			reaching |=
				(~(pivots[i] - search->address) | pivots[i]) >> 63 << (first + i);
		barrier_var(reaching);
	}
	reaching |= 1U << count;
	__u32 slot = __builtin_popcount((reaching & -reaching) - 1);

	search->entry = kernel_word(node + 1 + count + slot);
	return type == MAPLE_LEAF;
}

/* A struct vm_area_struct, or 0. */
__noinline __u64 find_area(__u64 address)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct mm_struct *memory = BPF_CORE_READ(task, mm);
	struct area_search search = { address, (__u64)BPF_CORE_READ(memory, mm_mt.ma_root) };

	bpf_loop(MOST_MAPLE_LEVELS, descend, &search, 0);
	struct vm_area_struct *area = (void *)search.entry;

	if (BPF_CORE_READ(area, vm_mm) != memory || address < BPF_CORE_READ(area, vm_start) ||
	    address >= BPF_CORE_READ(area, vm_end))
		return 0;
	return search.entry;
}

static __always_inline __s64 offset_in_file(struct vm_area_struct *area, __u64 address)
{
	return BPF_CORE_READ(area, vm_pgoff) * PAGE_BYTES + address - BPF_CORE_READ(area, vm_start);
}
