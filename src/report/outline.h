/* A call tree drawn for a terminal. */
#pragma once

#include "query/rows.h"

/*
 * The rows of `tree` whose percent is at least `least_share`, with lines drawn before each
 * function. An only child goes straight below its parent, so that deep stacks stay on the screen.
 */
struct rows *outline_draw(const struct rows *tree, int64_t least_share);
