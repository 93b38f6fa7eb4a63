#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/edge_stacks.h"

enum {
	NAME = LIFETIME_VECTOR_COUNT,
	PID,
	PROCESS_START,
	PARENT,
	UID,
	EXIT_STATUS,
	COMMAND_LINE,
	EDGES
};

static const struct column columns[] = {
	LIFETIME_COLUMNS,
	{ "process", COLUMN_TEXT, NAME },
	{ "pid", COLUMN_NUMBER, PID },
	{ "process_start_ns", COLUMN_NS, PROCESS_START, NULL, COLUMN_DETAIL },
	{ "parent_pid", COLUMN_NUMBER, PARENT },
	{ "uid", COLUMN_NUMBER, UID, NULL, COLUMN_DETAIL },
	{ "exit_status", COLUMN_NUMBER, EXIT_STATUS },
	{ "command_line", COLUMN_TEXT, COMMAND_LINE },
	EDGE_COLUMNS(EDGES),
	{ 0 },
};

static void fill(struct table *table, struct time_range range)
{
	const struct actors *actors = model_actors(table->model);
	AUTO(edge_stacks) *stacks =
		edge_stacks_load(table->model, PROCESS_CREATED, PROCESS_DELETED);

	for (unsigned i = 1; i < actors->runs->len; i++) {
		const struct program_run *run = actors_run(actors, i);

		if (run->end_ns >= 0)
			table_append(table,
				     LIFETIME_VALUES(table->model, run->start_ns, run->end_ns),
				     run->name, run->pid, run->process_start_ns, run->parent_pid,
				     run->uid, run->exit_status < 0 ? NO_VALUE : run->exit_status,
				     run->command_line, EDGE_VALUES(edge_stacks_of(stacks, i)));
	}
}

const struct table_type processes_table = {
	"processes", "a program that a process ran; a second exec starts another row", columns, fill
};
