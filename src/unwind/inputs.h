/*
 * What a walk depended on. With the same code, any snapshot that agrees in these gives the same
 * walk. A saved register counts only once something is worked out from it, which few ever are.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "unwind/x86_64.h"

enum {
	MOST_INPUT_WORDS = 480,
	/* Any other origin is the address that the register was loaded from. */
	ORIGIN_START = 0,
	ORIGIN_NOTED = 1, /* all that it came from is among the inputs */
};

/* Zero `registers`, `word_count` and `origins` before the walk. */
struct walk_inputs {
	uint32_t registers; /* a bit for each whose starting value was used */
	size_t word_count;  /* above MOST_INPUT_WORDS if they did not fit */
	uint64_t origins[UNWIND_REGISTER_COUNT];
	uint64_t words[MOST_INPUT_WORDS]; /* their addresses; one may come twice */
};

/* Each of these does nothing if `inputs` is NULL. */

static inline void inputs_use_word(struct walk_inputs *inputs, uint64_t address)
{
	if (inputs && inputs->word_count++ < MOST_INPUT_WORDS)
		inputs->words[inputs->word_count - 1] = address;
}

static inline void inputs_set_origin(struct walk_inputs *inputs, unsigned number, uint64_t origin)
{
	if (inputs)
		inputs->origins[number] = origin;
}

static inline void inputs_use_register(struct walk_inputs *inputs, unsigned number)
{
	if (!inputs || inputs->origins[number] == ORIGIN_NOTED)
		return;
	if (inputs->origins[number] == ORIGIN_START)
		inputs->registers |= 1U << number;
	else
		inputs_use_word(inputs, inputs->origins[number]);
	inputs->origins[number] = ORIGIN_NOTED;
}
