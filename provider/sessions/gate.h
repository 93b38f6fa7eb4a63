/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The memory through which a session is paused. The BPF programs, the recorder and the programs
 * that it lets in all share it, so a pause needs no answer from the recorder, however busy that is.
 */
#pragma once

#include <linux/types.h>

enum {
	GATE_CHANGES = 16384
};

struct gate_change {
	__u64 number; /* counting from 1; it is written last */
	__s64 time_ns;
};

struct gate {
	__u64 change_count; /* odd while the session is paused */
	__u64 takes_mark_stacks;
	struct gate_change changes[GATE_CHANGES]; /* the latest, by their numbers */
};

#ifndef __bpf__
#include <stdbool.h>
#include <stdint.h>

/* The time is taken on the paused side, so that every event lies outside the pause. */
static inline void gate_set(struct gate *gate, bool is_paused, int64_t (*now_ns)(void))
{
	__u64 count = __atomic_load_n(&gate->change_count, __ATOMIC_ACQUIRE);
	__s64 time_ns = now_ns();

	do {
		if (count % 2 == is_paused)
			return;
	} while (!__atomic_compare_exchange_n(&gate->change_count, &count, count + 1, false,
					      __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE));
	struct gate_change *change = &gate->changes[(count + 1) % GATE_CHANGES];

	change->time_ns = is_paused ? now_ns() : time_ns;
	__atomic_store_n(&change->number, count + 1, __ATOMIC_RELEASE);
}
#endif
