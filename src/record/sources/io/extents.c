#include "record/sources/io/extents.h"

#include "base/sorted.h"
#include "base/units.h"
#include "record/sources/io/details.h"

/* The time of joined extents is the first one's, and must still tell which program a thread ran. */
#define JOINS_WITHIN_NS NS_PER_MS

enum {
	MOST_EXTENTS = 1 << 17
};

struct extents {
	GTree *tree;
	int64_t lifetime_ns;
	int64_t swept_ns;
};

struct extent extent_part(struct extent extent, int64_t from, int64_t to)
{
	extent.start += (uint64_t)from;
	extent.bytes = to - from;
	extent.file_offset += extent.file_offset == NO_OFFSET ? 0 : from;
	return extent;
}

bool extent_continues(const struct extent *last, const struct extent *next)
{
	return last->file == next->file && last->tid == next->tid && last->stack == next->stack &&
	       !last->cause_ns == !next->cause_ns &&
	       next->file_offset == (last->file_offset == NO_OFFSET
					     ? NO_OFFSET
					     : last->file_offset + last->bytes);
}

static int compare_extents(const void *a_pointer, const void *b_pointer, void *unused)
{
	const struct extent *a = a_pointer;
	const struct extent *b = b_pointer;

	return COMPARE(a->space, b->space) ?: COMPARE(a->start, b->start) ?: COMPARE(a->time_ns, b->time_ns);
}

struct extents *extents_new(int64_t lifetime_ns)
{
	struct extents *extents = g_new(struct extents, 1);

	*extents = (struct extents){ g_tree_new_full(compare_extents, NULL, g_free, NULL),
				     lifetime_ns };
	return extents;
}

void extents_free(struct extents *extents)
{
	g_tree_unref(extents->tree);
	g_free(extents);
}

static void insert(struct extents *extents, const struct extent *extent)
{
	if (extent->bytes > 0)
		g_tree_insert(extents->tree, g_memdup2(extent, sizeof(*extent)), NULL);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE((*(struct extent *const *)a)->time_ns,
		       (*(struct extent *const *)b)->time_ns);
}

/* Forgets what is past its lifetime, and the older half of a tree that is full. */
static void sweep(struct extents *extents, int64_t now_ns)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	for (GTreeNode *node = g_tree_node_first(extents->tree); node;
	     node = g_tree_node_next(node))
		g_ptr_array_add(all, g_tree_node_key(node));
	g_ptr_array_sort(all, compare_times);
	unsigned excess = all->len >= MOST_EXTENTS ? all->len / 2 : 0;

	for (unsigned i = 0; i < all->len; i++) {
		const struct extent *extent = all->pdata[i];

		if (i < excess || extent->time_ns < now_ns - extents->lifetime_ns)
			g_tree_remove(extents->tree, extent);
	}
	extents->swept_ns = now_ns;
}

void extents_add(struct extents *extents, const struct extent *extent)
{
	if (extent->time_ns - extents->swept_ns > extents->lifetime_ns / 4 ||
	    g_tree_nnodes(extents->tree) >= MOST_EXTENTS)
		sweep(extents, extent->time_ns);
	insert(extents, extent);
}

/* The last that starts at or before a place, and the first after it. Either may be NULL. */
struct neighbours {
	struct extent *before;
	struct extent *after;
};

static struct extent *extent_in(GTreeNode *node, uint64_t space)
{
	struct extent *extent = node ? g_tree_node_key(node) : NULL;

	return extent && extent->space == space ? extent : NULL;
}

static struct neighbours find_neighbours(struct extents *extents, uint64_t space, uint64_t start)
{
	GTreeNode *next = g_tree_upper_bound(
		extents->tree, &(struct extent){ space, start, .time_ns = INT64_MAX });

	return (struct neighbours){ extent_in(next ? g_tree_node_previous(next)
						   : g_tree_node_last(extents->tree),
					      space),
				    extent_in(next, space) };
}

void extents_replace(struct extents *extents, const struct extent *extent)
{
	for (int64_t done = 0; done < extent->bytes;)
		done += extents_take(extents, extent->space, extent->start + (uint64_t)done,
				     extent->bytes - done)
				.bytes;
	struct extent *before = find_neighbours(extents, extent->space, extent->start).before;

	if (before && extent_continues(before, extent) &&
	    extent->time_ns - before->time_ns < JOINS_WITHIN_NS)
		before->bytes += extent->bytes;
	else
		extents_add(extents, extent);
}

/*
 * Of those with one start the latest is taken, as an earlier bio may have failed before it had a
 * request.
 */
struct extent extents_take(struct extents *extents, uint64_t space, uint64_t start, int64_t bytes)
{
	struct neighbours near = find_neighbours(extents, space, start);

	if (!near.before || start - near.before->start >= (uint64_t)near.before->bytes)
		return (struct extent){ space, start,
					near.after
						? MIN(bytes, (int64_t)(near.after->start - start))
						: bytes,
					INT64_MAX, NO_OFFSET };
	struct extent found = *near.before;
	int64_t from = (int64_t)(start - found.start);
	int64_t to = MIN(from + bytes, found.bytes);
	struct extent head = extent_part(found, 0, from);
	struct extent tail = extent_part(found, to, found.bytes);

	g_tree_remove(extents->tree, &found);
	insert(extents, &head);
	insert(extents, &tail);
	return extent_part(found, from, to);
}

void extents_remove_if(struct extents *extents,
		       bool (*test)(const struct extent *extent, void *context), void *context)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	for (GTreeNode *node = g_tree_node_first(extents->tree); node;
	     node = g_tree_node_next(node))
		if (test(g_tree_node_key(node), context))
			g_ptr_array_add(found, g_tree_node_key(node));
	for (unsigned i = 0; i < found->len; i++)
		g_tree_remove(extents->tree, found->pdata[i]);
}

void extent_hold(const struct extent *extent, struct holdings *holdings)
{
	hold(holdings, FIELD_STRING, extent->file);
	hold(holdings, FIELD_STACK, extent->stack);
	g_hash_table_add(holdings->tids, GUINT_TO_POINTER(extent->tid));
}

void extents_hold(const struct extents *extents, struct holdings *holdings)
{
	for (GTreeNode *node = g_tree_node_first(extents->tree); node;
	     node = g_tree_node_next(node))
		extent_hold(g_tree_node_key(node), holdings);
}
