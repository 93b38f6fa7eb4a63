#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/columns.h"

enum {
	ACTOR = LIFETIME_VECTOR_COUNT,
	FORMER_NAMES
};

static const struct column columns[] = {
	LIFETIME_COLUMNS,
	ACTOR_COLUMNS(ACTOR),
	{ "former_names", COLUMN_TEXT, FORMER_NAMES },
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	const GArray *threads = model_actors(table->model)->threads;

	for (unsigned i = 0; i < threads->len; i++) {
		const struct thread_life *thread = &g_array_index(threads, struct thread_life, i);

		if (thread->end_ns >= 0)
			table_append(
				table,
				LIFETIME_VALUES(table->model, thread->start_ns, thread->end_ns),
				thread->actor, thread->former_names);
	}
}

const struct table_type threads_table = { "threads", "a thread, under its last name", columns,
					  fill };
