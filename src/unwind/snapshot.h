/* A thread as it was at one instant: its registers, and copies of the stack it was using. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "unwind/inputs.h"

struct registers {
	uint64_t values[UNWIND_REGISTER_COUNT];
	uint32_t known; /* a bit for each */
};

#define ALL_REGISTERS ((1U << UNWIND_REGISTER_COUNT) - 1)

struct stack_copy {
	uint64_t address;
	uint64_t size;
	const uint8_t *bytes;
};

struct snapshot {
	struct registers registers;
	struct stack_copy copies[2]; /* two, for a handler on an alternate signal stack */
	uint64_t stack_top;	     /* the thread's first stack pointer, or above; 0 if unknown */
	bool is_in_kernel;
	struct walk_inputs *inputs; /* if it is not NULL, what is used is noted there */
};

static inline bool snapshot_use_register(const struct snapshot *snapshot,
					 const struct registers *registers, uint64_t number,
					 uint64_t *value)
{
	if (number >= UNWIND_REGISTER_COUNT || !(registers->known & (1U << number)))
		return false;
	inputs_use_register(snapshot->inputs, (unsigned)number);
	*value = registers->values[number];
	return true;
}

static inline bool snapshot_read(const struct snapshot *snapshot, uint64_t address, uint64_t *value)
{
	for (int i = 0; i < 2; i++) {
		const struct stack_copy *copy = &snapshot->copies[i];
		uint64_t offset = address - copy->address;

		if (offset < copy->size && copy->size - offset >= sizeof(*value)) {
			memcpy(value, copy->bytes + offset, sizeof(*value));
			return true;
		}
	}
	return false;
}

static inline bool snapshot_use_word(const struct snapshot *snapshot, uint64_t address,
				     uint64_t *value)
{
	if (!snapshot_read(snapshot, address, value))
		return false;
	inputs_use_word(snapshot->inputs, address);
	return true;
}
