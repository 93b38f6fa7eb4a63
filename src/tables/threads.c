#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/edge_stacks.h"

enum {
	ACTOR = LIFETIME_VECTOR_COUNT,
	FORMER_NAMES,
	EDGES
};

static const struct column columns[] = {
	LIFETIME_COLUMNS,
	ACTOR_COLUMNS(ACTOR),
	{ "former_names", COLUMN_TEXT, FORMER_NAMES },
	EDGE_COLUMNS(EDGES),
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	const GArray *threads = model_actors(table->model)->threads;
	AUTO(edge_stacks) *stacks = edge_stacks_load(table->model, THREAD_CREATED, THREAD_DELETED);

	for (unsigned i = 0; i < threads->len; i++) {
		const struct thread_life *thread = &g_array_index(threads, struct thread_life, i);

		if (thread->end_ns >= 0)
			table_append(
				table,
				LIFETIME_VALUES(table->model, thread->start_ns, thread->end_ns),
				thread->actor, thread->former_names,
				EDGE_VALUES(edge_stacks_of(stacks, i + 1)));
	}
}

const struct table_type threads_table = { "threads", "a thread, under its last name", columns,
					  fill };
