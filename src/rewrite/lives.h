/* The processes and threads of a trace, by id and time. Times are since boot. */
#pragma once

#include "trace/reader.h"

struct life_name {
	int64_t time_ns;
	uint32_t name; /* this and the next are strings of the trace */
	uint32_t command_line;
};

struct life {
	uint32_t id;
	bool is_process;
	int64_t start_ns;
	int64_t end_ns;	      /* or that of the trace */
	GArray *names;	      /* of struct life_name: its first, then each exec or rename */
	struct life *process; /* itself for a process; NULL if a thread's is not known */

	bool is_chosen; /* by a cut */
	/* In a merge, how much of it earlier traces have told; INT64_MIN if none has it. */
	int64_t written_until_ns;
	int64_t images_written_until_ns;
	const char *written_name;
};

struct lives {
	GPtrArray *all; /* in the order of their starts */
	GHashTable *by_id[2];
};

struct lives *lives_load(struct trace *trace);
void lives_free(struct lives *lives);
DEFINE_AUTO(lives)

/* The latest to have started by then, or else the first; NULL if none had that id. */
struct life *lives_find(const struct lives *lives, bool is_process, int64_t id, int64_t time_ns);

static inline struct life_name *life_name_at(const struct life *life, unsigned index)
{
	return &g_array_index(life->names, struct life_name, index);
}
