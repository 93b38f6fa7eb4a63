#include "query/call_tree.h"

#include "base/sorted.h"
#include "query/group.h"
#include "tables/code.h"

/* Node 0 is the root, which is not shown. */
struct node {
	uint32_t parent;
	uint32_t label;
	uint32_t first_child;
	uint32_t next_sibling;
	int64_t count;
	int64_t weight;
	int64_t self_weight;
};

struct tree {
	struct model *model;
	GArray *nodes;
	struct id_map children;
};

static const struct column columns[] = {
	{ "depth", COLUMN_NUMBER, 0 },
	{ "function", COLUMN_TEXT, 1 },
	{ "count", COLUMN_NUMBER, 2 },
	{ "weight_ns", COLUMN_NS, 3, NULL, COLUMN_MEASURE },
	{ "percent", COLUMN_PERCENT, 4 },
	{ "self_ns", COLUMN_NS, 5 },
	{ 0 },
};

static struct node *node_at(const struct tree *tree, uint32_t id)
{
	return &g_array_index(tree->nodes, struct node, id);
}

static uint32_t child_of(struct tree *tree, uint32_t parent, uint32_t label)
{
	uint32_t child = id_map_get(&tree->children, parent, label);

	if (!child) {
		struct node node = { parent, label };

		child = tree->nodes->len;
		g_array_append_val(tree->nodes, node);
		id_map_put(&tree->children, parent, label, child);
	}
	return child;
}

/* Sets `labels` to those of a group's stack, innermost first. */
static void list_labels(const struct rows *groups, size_t row, enum tree_direction direction,
			GArray *labels)
{
	struct model *model = groups->table->model;
	enum stack_root root =
		code_path_functions(model->code, rows_number(groups, row, "stack"), labels);
	uint32_t truncated = string_pool_intern(model->strings, TRUNCATED_NAME);
	uint32_t process = (uint32_t)rows_number(groups, row, "process");

	for (uint32_t *label = (uint32_t *)labels->data, i = 0; i < labels->len; i++)
		label[i] = code_function(model->code, label[i])->label;
	if (stack_is_cut(root))
		g_array_append_val(labels, truncated);
	if (direction == TREE_TOP_DOWN || !labels->len)
		g_array_append_val(labels, process);
}

static void add_stacks(struct tree *tree, const struct rows *rows, enum tree_direction direction)
{
	AUTO(rows) *groups = rows_group_by(rows, "process", "stack");
	g_autoptr(GArray) labels = g_array_new(false, false, sizeof(uint32_t));
	const struct column *weight_column = rows_weight_column(groups);

	for (size_t row = 0; row < groups->count; row++) {
		int64_t count = rows_number(groups, row, "count");
		int64_t weight = rows_get(groups, row, weight_column);
		uint32_t id = 0;

		list_labels(groups, row, direction, labels);
		node_at(tree, 0)->weight = sum_add(node_at(tree, 0)->weight, weight);
		for (unsigned i = 0; i < labels->len; i++) {
			unsigned place = direction == TREE_TOP_DOWN ? labels->len - 1 - i : i;

			id = child_of(tree, id, g_array_index(labels, uint32_t, place));
			struct node *node = node_at(tree, id);

			node->count += count;
			node->weight = sum_add(node->weight, weight);
			node->self_weight = sum_add(node->self_weight, place == 0 ? weight : 0);
		}
	}
}

static int compare_lightest_first(const void *a_id, const void *b_id, void *context)
{
	const struct tree *tree = context;
	const struct node *a = node_at(tree, *(const uint32_t *)a_id);
	const struct node *b = node_at(tree, *(const uint32_t *)b_id);

	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	return COMPARE(a->weight, b->weight)
		       ?: strcmp(model_text(tree->model, b->label),
				 model_text(tree->model, a->label));
}

static void link_children(struct tree *tree)
{
	g_autoptr(GArray) order =
		g_array_sized_new(false, false, sizeof(uint32_t), tree->nodes->len);

	for (uint32_t id = 1; id < tree->nodes->len; id++)
		g_array_append_val(order, id);
	g_array_sort_with_data(order, compare_lightest_first, tree);
	for (unsigned i = 0; i < order->len; i++) {
		uint32_t id = g_array_index(order, uint32_t, i);
		struct node *parent = node_at(tree, node_at(tree, id)->parent);

		node_at(tree, id)->next_sibling = parent->first_child;
		parent->first_child = id;
	}
}

/* Without recursion, since a stack can be very deep. */
static struct table *list_nodes(const struct tree *tree)
{
	struct table *table = table_new(tree->model, columns);
	int64_t depth = 0;

	for (uint32_t id = node_at(tree, 0)->first_child; id;) {
		const struct node *node = node_at(tree, id);

		table_append(table, depth, node->label, node->count, node->weight,
			     share_of(node->weight, node_at(tree, 0)->weight), node->self_weight);
		if (node->first_child) {
			id = node->first_child;
			depth++;
			continue;
		}
		for (; id && !node_at(tree, id)->next_sibling; depth--)
			id = node_at(tree, id)->parent;
		id = node_at(tree, id)->next_sibling;
	}
	return table;
}

struct rows *call_tree_build(const struct rows *rows, enum tree_direction direction)
{
	g_autoptr(GArray) nodes =
		g_array_set_size(g_array_new(false, true, sizeof(struct node)), 1);
	struct tree tree = { rows->table->model, nodes };

	add_stacks(&tree, rows, direction);
	id_map_clear(&tree.children);
	link_children(&tree);
	return rows_adopt(list_nodes(&tree));
}
