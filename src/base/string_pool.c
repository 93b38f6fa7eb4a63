#include "base/string_pool.h"

struct string_pool {
	GStringChunk *storage;
	GHashTable *ids;
	GPtrArray *texts;
};

struct string_pool *string_pool_new(void)
{
	struct string_pool *pool = g_new(struct string_pool, 1);

	pool->storage = g_string_chunk_new(1 << 16);
	pool->ids = g_hash_table_new(g_str_hash, g_str_equal);
	pool->texts = g_ptr_array_new();
	g_ptr_array_add(pool->texts, "");
	return pool;
}

void string_pool_free(struct string_pool *pool)
{
	g_string_chunk_free(pool->storage);
	g_hash_table_unref(pool->ids);
	g_ptr_array_unref(pool->texts);
	g_free(pool);
}

uint32_t string_pool_intern(struct string_pool *pool, const char *text)
{
	if (!text || !*text)
		return 0;
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(pool->ids, text));

	if (!id) {
		char *copy = g_string_chunk_insert(pool->storage, text);

		id = pool->texts->len;
		g_ptr_array_add(pool->texts, copy);
		g_hash_table_insert(pool->ids, copy, GUINT_TO_POINTER(id));
	}
	return id;
}

const char *string_pool_text(const struct string_pool *pool, uint32_t id)
{
	return pool->texts->pdata[id];
}

uint32_t string_pool_count(const struct string_pool *pool)
{
	return pool->texts->len;
}
