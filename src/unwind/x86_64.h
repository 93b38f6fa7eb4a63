/* All that the unwinder knows of the CPU. BPF programs include this too. */
#pragma once

/* Numbered as DWARF numbers them (System V AMD64 ABI, figure 3.36). */
enum unwind_register {
	UNWIND_RAX,
	UNWIND_RDX,
	UNWIND_RCX,
	UNWIND_RBX,
	UNWIND_RSI,
	UNWIND_RDI,
	UNWIND_FRAME_POINTER,
	UNWIND_STACK_POINTER,
	UNWIND_R8,
	UNWIND_INSTRUCTION_POINTER = 16, /* also the column of the return address */
	UNWIND_REGISTER_COUNT,
};

enum {
	/*
	 * Below the stack pointer, but in use: an epilogue's popped registers are read from here.
	 */
	UNWIND_RED_ZONE = 128,
	UNWIND_LONGEST_CALL = 7,
};

static inline _Bool unwind_is_kernel_address(unsigned long long address)
{
	return address >> 63;
}

/* Whether the UNWIND_LONGEST_CALL bytes of `code` end with a call instruction. */
static inline _Bool unwind_ends_in_call(const unsigned char *code)
{
	if (code[UNWIND_LONGEST_CALL - 5] == 0xe8)
		return 1;
	for (int length = 2; length <= UNWIND_LONGEST_CALL; length++) {
		const unsigned char *call = code + UNWIND_LONGEST_CALL - length;
		int mode = call[1] >> 6;
		int operand = call[1] & 7;
		int has_index = mode != 3 && operand == 4;
		int displacement = mode == 1 ? 1 : 0;

		if (mode == 2 || (mode == 0 && operand == 5) ||
		    (mode == 0 && has_index && length > 2 && (call[2] & 7) == 5))
			displacement = 4;
		/* FF /2 is the indirect call. */
		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    length == 2 + has_index + displacement)
			return 1;
	}
	return 0;
}
