#include "record/sources/io/queued_bios.h"

#include "base/sorted.h"
#include "base/units.h"

#define LONGEST_WAIT_NS (60 * NS_PER_S)

struct queued_bios {
	GTree *tree;
	int64_t swept_ns;
};

static int compare_work(const void *a_pointer, const void *b_pointer, void *unused)
{
	const struct disk_work *a = a_pointer;
	const struct disk_work *b = b_pointer;

	return COMPARE(a->op, b->op) ?: COMPARE(a->sector, b->sector) ?: COMPARE(a->queued_ns, b->queued_ns);
}

struct queued_bios *queued_bios_new(void)
{
	struct queued_bios *bios = g_new0(struct queued_bios, 1);

	bios->tree = g_tree_new_full(compare_work, NULL, g_free, NULL);
	return bios;
}

void queued_bios_free(struct queued_bios *bios)
{
	g_tree_unref(bios->tree);
	g_free(bios);
}

static void insert(struct queued_bios *bios, const struct disk_work *work)
{
	if (work->bytes > 0)
		g_tree_insert(bios->tree, g_memdup2(work, sizeof(*work)), NULL);
}

static void sweep(struct queued_bios *bios, int64_t now_ns)
{
	g_autoptr(GPtrArray) stale = g_ptr_array_new();

	for (GTreeNode *node = g_tree_node_first(bios->tree); node; node = g_tree_node_next(node))
		if (((const struct disk_work *)g_tree_node_key(node))->queued_ns <
		    now_ns - LONGEST_WAIT_NS)
			g_ptr_array_add(stale, g_tree_node_key(node));
	for (unsigned i = 0; i < stale->len; i++)
		g_tree_remove(bios->tree, stale->pdata[i]);
	bios->swept_ns = now_ns;
}

void queued_bios_add(struct queued_bios *bios, const struct disk_work *bio)
{
	if (bio->queued_ns - bios->swept_ns > LONGEST_WAIT_NS / 4)
		sweep(bios, bio->queued_ns);
	insert(bios, bio);
}

/* `from` and `to` count bytes from its start. */
static struct disk_work part_of(struct disk_work work, int64_t from, int64_t to)
{
	work.sector += (uint64_t)from / SECTOR_BYTES;
	work.bytes = to - from;
	work.file_offset += work.file_offset == NO_OFFSET ? 0 : from;
	return work;
}

static int64_t bytes_between(uint64_t from_sector, uint64_t to_sector)
{
	return (int64_t)((to_sector - from_sector) * SECTOR_BYTES);
}

/* Of those at one sector the latest is taken, as an earlier one may have failed before it had a
 * request. */
struct disk_work queued_bios_take(struct queued_bios *bios, struct disk_range range)
{
	struct disk_work unseen = { range.sector, range.bytes, INT64_MAX, NO_OFFSET,
				    .op = range.op };
	GTreeNode *next = g_tree_upper_bound(bios->tree, &unseen);
	GTreeNode *previous = next ? g_tree_node_previous(next) : g_tree_node_last(bios->tree);
	const struct disk_work *before = previous ? g_tree_node_key(previous) : NULL;
	const struct disk_work *after = next ? g_tree_node_key(next) : NULL;

	if (!before || before->op != range.op ||
	    bytes_between(before->sector, range.sector) >= before->bytes) {
		if (after && after->op == range.op)
			unseen.bytes =
				MIN(unseen.bytes, bytes_between(range.sector, after->sector));
		return unseen;
	}
	struct disk_work bio = *before;
	int64_t from = bytes_between(bio.sector, range.sector);
	int64_t to = MIN(from + range.bytes, bio.bytes);
	struct disk_work head = part_of(bio, 0, from);
	struct disk_work tail = part_of(bio, to, bio.bytes);

	g_tree_remove(bios->tree, &bio);
	insert(bios, &head);
	insert(bios, &tail);
	return part_of(bio, from, to);
}
