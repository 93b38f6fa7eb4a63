/* The stacks that a writer has defined, so that each is defined once. Zero-initialise it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/id_map.h"

struct stack_tree {
	/*
	 * Most stacks have one child, made right after them. Keeping that one by its parent's id
	 * lets a walk down the tree run through memory in order, where a map would miss the cache.
	 */
	GArray *first_children;
	struct id_map other_children;
	uint32_t forgotten_count;
};

/*
 * The id of `parent` with `frame` inside it; `is_new` says if it was just made. A tree that has
 * grown large forgets everything, and what recurs then gets a new id.
 */
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame, bool *is_new);

void stack_tree_clear(struct stack_tree *tree);
