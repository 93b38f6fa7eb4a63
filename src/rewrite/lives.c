#include "rewrite/lives.h"

#include "trace/timeline.h"

static void free_life(void *life)
{
	g_array_unref(((struct life *)life)->names);
	g_free(life);
}

struct life *lives_find(const struct lives *lives, bool is_process, int64_t id, int64_t time_ns)
{
	const GPtrArray *holders =
		g_hash_table_lookup(lives->by_id[is_process], GUINT_TO_POINTER(id));
	unsigned low = 0;

	if (!holders)
		return NULL;
	for (unsigned high = holders->len; high - low > 1;) {
		unsigned middle = (low + high) / 2;

		*(((struct life *)holders->pdata[middle])->start_ns <= time_ns ? &low : &high) =
			middle;
	}
	return holders->pdata[low];
}

static struct life *begin_life(struct lives *lives, bool is_process, const int64_t *values,
			       int64_t trace_end_ns)
{
	struct life *life = g_new(struct life, 1);
	void *id = GUINT_TO_POINTER(values[is_process ? PROCESS_PID : THREAD_TID]);

	*life = (struct life){
		GPOINTER_TO_UINT(id),
		is_process,
		values[EVENT_TIME],
		trace_end_ns,
		g_array_new(false, false, sizeof(struct life_name)),
		is_process ? life : lives_find(lives, true, values[THREAD_PID], values[EVENT_TIME]),
		.written_until_ns = INT64_MIN,
		.images_written_until_ns = INT64_MIN
	};
	if (!g_hash_table_contains(lives->by_id[is_process], id))
		g_hash_table_insert(lives->by_id[is_process], id, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(lives->by_id[is_process], id), life);
	g_ptr_array_add(lives->all, life);
	return life;
}

struct lives *lives_load(struct trace *trace)
{
	static const enum event_kind kinds[] = {
		EVENT_PROCESS_START, EVENT_THREAD_START, EVENT_THREAD_NAME,
		EVENT_PROCESS_EXEC,  EVENT_THREAD_END,	 EVENT_PROCESS_END,
	};
	const struct trace_summary *summary = trace_summary(trace);
	AUTO(timeline) *timeline = timeline_load(trace, kinds, G_N_ELEMENTS(kinds));
	struct lives *lives = g_new(struct lives, 1);

	lives->all = g_ptr_array_new_with_free_func(free_life);
	for (int i = 0; i < 2; i++)
		lives->by_id[i] =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	for (struct moment moment; timeline_next(timeline, &moment);) {
		struct event event = trace_event_at(trace, moment.kind, moment.events, moment.row);
		bool is_process = event.kind <= EVENT_PROCESS_END;
		struct life_name name = { event.values[EVENT_TIME],
					  event.values[is_process ? PROCESS_NAME : THREAD_NAME],
					  is_process ? event.values[PROCESS_COMMAND_LINE] : 0 };
		struct life *life = lives_find(lives, is_process,
					       event.values[is_process ? PROCESS_PID : THREAD_TID],
					       name.time_ns);
		bool is_start =
			event.kind == EVENT_PROCESS_START || event.kind == EVENT_THREAD_START;
		bool is_end = event.kind == EVENT_PROCESS_END || event.kind == EVENT_THREAD_END;

		if (life && (is_start || is_end))
			life->end_ns = MIN(life->end_ns, name.time_ns);
		if (is_start)
			life = begin_life(lives, is_process, event.values,
					  summary->start_since_boot_ns + summary->duration_ns);
		if (life && !is_end)
			g_array_append_val(life->names, name);
	}
	return lives;
}

void lives_free(struct lives *lives)
{
	g_hash_table_unref(lives->by_id[0]);
	g_hash_table_unref(lives->by_id[1]);
	g_ptr_array_unref(lives->all);
	g_free(lives);
}
