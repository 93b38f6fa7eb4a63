#include "trace/logged/open_regions.h"

struct nest {
	struct region_key key;
	GArray *starts; /* the latest last */
};

struct open_regions {
	GHashTable *nests;
	size_t count;
};

static unsigned hash_key(const void *key)
{
	uint64_t words[sizeof(struct region_key) / sizeof(uint64_t)];
	uint64_t hash = 0;

	memcpy(words, key, sizeof(words));
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		hash = (hash ^ hash >> 32 ^ words[i]) * 0x9e3779b97f4a7c15ULL;
	return (unsigned)(hash >> 32);
}

static gboolean keys_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct region_key)) == 0;
}

static void free_nest(void *nest)
{
	g_array_unref(((struct nest *)nest)->starts);
	g_free(nest);
}

struct open_regions *open_regions_new(void)
{
	struct open_regions *regions = g_new0(struct open_regions, 1);

	regions->nests = g_hash_table_new_full(hash_key, keys_equal, free_nest, NULL);
	return regions;
}

void open_regions_free(struct open_regions *regions)
{
	g_hash_table_unref(regions->nests);
	g_free(regions);
}

static struct nest *find_nest(const struct open_regions *regions, struct region_key *key)
{
	key->thread = guid_is_zero(key->activity) ? key->thread : 0;
	return g_hash_table_lookup(regions->nests, key);
}

void open_regions_start(struct open_regions *regions, struct region_key key,
			struct region_start start)
{
	struct nest *nest = find_nest(regions, &key);

	if (!nest) {
		nest = g_new(struct nest, 1);
		*nest = (struct nest){ key, g_array_new(false, false, sizeof(start)) };
		g_hash_table_add(regions->nests, nest);
	}
	g_array_append_val(nest->starts, start);
	regions->count++;
}

/* A thread's nest is kept when it is empty, since its next region would need it again. */
bool open_regions_stop(struct open_regions *regions, struct region_key key,
		       struct region_start *start)
{
	struct nest *nest = find_nest(regions, &key);

	if (!nest || !nest->starts->len)
		return false;
	*start = g_array_index(nest->starts, struct region_start, nest->starts->len - 1);
	g_array_set_size(nest->starts, nest->starts->len - 1);
	regions->count--;
	if (!nest->starts->len && !guid_is_zero(key.activity))
		g_hash_table_remove(regions->nests, nest);
	return true;
}

size_t open_regions_count(const struct open_regions *regions)
{
	return regions->count;
}

void open_regions_visit(struct open_regions *regions,
			bool (*keeps)(void *context, struct region_key key,
				      struct region_start *start),
			void *context)
{
	GHashTableIter each;
	struct nest *nest;

	for (g_hash_table_iter_init(&each, regions->nests);
	     g_hash_table_iter_next(&each, (void **)&nest, NULL);) {
		struct region_start *starts = (struct region_start *)nest->starts->data;
		unsigned kept = 0;

		for (unsigned i = 0; i < nest->starts->len; i++)
			if (keeps(context, nest->key, &starts[i]))
				starts[kept++] = starts[i];
		regions->count -= nest->starts->len - kept;
		if (!g_array_set_size(nest->starts, kept)->len)
			g_hash_table_iter_remove(&each);
	}
}
