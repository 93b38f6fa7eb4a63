#include "record/providers/thread_ids.h"

enum {
	KEPT_ROUNDS = 8 /* longer than any event waits to be read */
};

void thread_ids_init(struct thread_ids *ids)
{
	*ids = (struct thread_ids){ .ended = g_hash_table_new(NULL, NULL) };
}

void thread_ids_clear(struct thread_ids *ids)
{
	id_map_clear(&ids->ids);
	g_hash_table_unref(ids->ended);
}

void thread_ids_note(struct thread_ids *ids, const struct lifetime_record *record)
{
	if (record->kind == LIFETIME_EXIT)
		g_hash_table_insert(ids->ended, GUINT_TO_POINTER(record->tid), NULL);
	if (record->kind != LIFETIME_FOUND && record->kind != LIFETIME_BORN)
		return;
	g_hash_table_remove(ids->ended, GUINT_TO_POINTER(record->tid));
	id_map_put(&ids->ids, record->pid, record->inner_tid, record->tid);
	id_map_put(&ids->ids, 0, record->kernel_tid, record->tid);
}

static bool is_kept(const void *ended, uint32_t tid)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup((GHashTable *)ended, GUINT_TO_POINTER(tid))) <
	       KEPT_ROUNDS;
}

void thread_ids_tidy(struct thread_ids *ids)
{
	GHashTableIter each;
	void *rounds;

	if (g_hash_table_size(ids->ended))
		id_map_keep(&ids->ids, is_kept, ids->ended);
	for (g_hash_table_iter_init(&each, ids->ended);
	     g_hash_table_iter_next(&each, NULL, &rounds);)
		if (GPOINTER_TO_UINT(rounds) >= KEPT_ROUNDS)
			g_hash_table_iter_remove(&each);
		else
			g_hash_table_iter_replace(&each,
						  GUINT_TO_POINTER(GPOINTER_TO_UINT(rounds) + 1));
}
