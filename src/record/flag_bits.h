/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a session can record. BPF programs include this too. */
#pragma once

enum event_flag {
	FLAG_PROC_THREAD = 1 << 0,
	FLAG_LOADER = 1 << 1,
	FLAG_PROFILE = 1 << 2,
	FLAG_CSWITCH = 1 << 3,
	FLAG_DISPATCHER = 1 << 4,
	FLAG_INTERRUPT = 1 << 5,
	FLAG_DPC = 1 << 6,
	FLAG_IDLE_STATES = 1 << 7,
	FLAG_POWER = 1 << 8,
};

enum stack_flag {
	STACKS_PROFILE = 1 << 0,
	STACKS_CSWITCH = 1 << 1,
	STACKS_READY_THREAD = 1 << 2,
	STACKS_MARK = 1 << 3,
	STACKS_PROCESS_CREATE = 1 << 4,
	STACKS_PROCESS_DELETE = 1 << 5,
	STACKS_THREAD_CREATE = 1 << 6,
	STACKS_THREAD_DELETE = 1 << 7,
	STACKS_IMAGE_LOAD = 1 << 8,
	STACKS_IMAGE_UNLOAD = 1 << 9,
};
