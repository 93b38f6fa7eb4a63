/* What is known of the code at one address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	SYMBOL_MAX_LEVELS = 64
};

struct symbol_level {
	const char *function; /* NULL if unknown */
	const char *source;   /* NULL if unknown */
	uint32_t line; /* where this function is: at the address, or calling the next level */
};

struct symbol {
	/* The function that holds the address, then each one inlined into the one before. */
	struct symbol_level levels[SYMBOL_MAX_LEVELS];
	unsigned level_count;
	bool is_made_up; /* the first level is named by its address, as in `sub_1a2b0` */
};
