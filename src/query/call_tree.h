/* The stacks of any table that has them, merged into a tree and weighed by its first measure. */
#pragma once

#include "query/rows.h"

#define TRUNCATED_NAME "(truncated)"

enum tree_direction {
	TREE_TOP_DOWN,	/* from each process, through its threads' first frames, to the leaves */
	TREE_BOTTOM_UP, /* from the leaves to their callers */
};

/*
 * One row for each node, parents first and heavier children first: depth, function, count,
 * weight_ns, percent, self_ns. Stacks that were cut short gather under TRUNCATED_NAME.
 */
struct rows *call_tree_build(const struct rows *rows, enum tree_direction direction);
