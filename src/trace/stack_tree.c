#include "trace/stack_tree.h"

#include "trace/events.h"

enum {
	MOST_STACKS = 1 << 21
};

struct child {
	uint32_t frame;
	uint32_t id;
};

void stack_tree_clear(struct stack_tree *tree)
{
	g_clear_pointer(&tree->first_children, g_array_unref);
	id_map_clear(&tree->other_children);
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame, bool *is_new)
{
	if (tree->first_children && tree->first_children->len == MOST_STACKS) {
		tree->forgotten_count += MOST_STACKS;
		stack_tree_clear(tree);
	}
	if (!tree->first_children)
		tree->first_children = g_array_new(false, true, sizeof(struct child));
	uint32_t first_id = STACK_FIRST_ID + tree->forgotten_count;
	struct child *first = parent >= first_id ? &g_array_index(tree->first_children,
								  struct child, parent - first_id)
						 : NULL;
	bool is_first = first && (!first->id || first->frame == frame);
	uint32_t id = is_first ? first->id : id_map_get(&tree->other_children, parent, frame);

	*is_new = !id;
	if (id)
		return id;
	id = first_id + tree->first_children->len;
	if (is_first)
		*first = (struct child){ frame, id };
	else
		id_map_cache(&tree->other_children, parent, frame, id);
	g_array_set_size(tree->first_children, tree->first_children->len + 1);
	return id;
}
