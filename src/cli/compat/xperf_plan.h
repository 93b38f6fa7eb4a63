/* One xperf command line can hold several clauses. It is read whole before any is carried out. */
#pragma once

#include "cli/compat/words.h"
#include "record/options.h"

#define PROFILE_TICK_NS 100

enum clause_kind {
	CLAUSE_START,
	CLAUSE_UPDATE,
	CLAUSE_FLUSH,
};

/* One that is about a session, with the options that follow it. */
struct clause {
	enum clause_kind kind;
	struct recording_options options;
	bool has_events;
	bool has_stacks;
};

struct plan {
	GPtrArray *clauses;
	GPtrArray *marks;
	GPtrArray *stops;  /* this and the next end with NULL */
	GPtrArray *merged; /* the files after -merge */
	unsigned start_count;
	int64_t interval_ns; /* 0 unless it was given */
	const char *destination;
	bool stops_all;
	bool shows_interval;
};

struct error *plan_read(struct words *words, const char *first_option, struct plan **out);
void plan_free(struct plan *plan);
DEFINE_AUTO(plan)
