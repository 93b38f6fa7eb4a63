/*
 * What stacks say of each function. A function counts once in a stack, however often it recurses.
 */
#pragma once

#include "query/rows.h"

/*
 * For samples: module, function, count, weight_ns and percent of those in the function itself,
 * and total_ns and total_percent of those with it anywhere in their stack.
 */
struct rows *functions_list(const struct rows *samples);

/*
 * The callers and callees of the function named "function" or "module!function": relation
 * ("function", "self", "caller" or "callee"), function, count, weight_ns, and percent of all
 * `rows`.
 */
struct error *functions_around(const struct rows *rows, const char *name, struct rows **out);
