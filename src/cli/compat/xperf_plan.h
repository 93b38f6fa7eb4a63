/* One xperf command line can hold several clauses. It is read whole before any is carried out. */
#pragma once

#include "cli/compat/words.h"
#include "record/options.h"

#define PROFILE_TICK_NS 100

enum {
	LARGEST_BUFFER_KB = 16384,
	MOST_BUFFER_COUNT = 1 << 20,
	LARGEST_FILE_MB = 1 << 20,
};

enum clause_kind {
	CLAUSE_START,
	CLAUSE_UPDATE,
	CLAUSE_FLUSH,
	CLAUSE_CAPTURE_STATE,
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

/* Sizes a new session from its counts of buffers, and checks it. `interval_ns` may be 0. */
struct error *options_complete_as_xperf(struct recording_options *options, int64_t interval_ns);
