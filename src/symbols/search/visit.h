/* Asking one server for one module, within the limits of time and size. */
#pragma once

#include <stdatomic.h>

#include "base/units.h"
#include "symbols/search/candidate.h"
#include "symbols/search/path.h"

#define MOST_DOWNLOAD_BYTES (4 * BYTES_PER_GB)

/* Why a visit proves less than that the server lacks the file. The later is the worse. */
enum trouble {
	TROUBLE_NONE,
	TROUBLE_PASSING, /* another request may fare better */
	TROUBLE_UNREACHABLE,
	TROUBLE_SILENT,
	TROUBLE_OUT_OF_TIME,
};

enum tiers {
	TIERS_UNKNOWN,
	TIERS_ONE,
	TIERS_TWO,
};

/* What all visits to a server learn of it. */
struct server {
	const struct place *place;
	atomic_bool has_answered;
	_Atomic(char *) given_up; /* why it is asked no more; or NULL */
	_Atomic enum tiers tiers;
};

struct visit_limits {
	int64_t deadline_ns;
	int64_t patience_ns;		 /* with a server that sends next to nothing */
	_Atomic uint64_t received_bytes; /* by all visits */
};

struct visit {
	struct server *server;
	struct wanted_module *module;
	struct visit_limits *limits;
	struct http *http; /* the thread's connections */
	struct candidate *found;
	enum trouble trouble;
	/* Of the request that is under way: */
	uint64_t bytes;
	uint64_t paced_bytes;
	int64_t paced_ns;
};

void visit_begin_request(struct visit *visit);

/* The request has had `bytes` so far. Fails if it is time to give up. */
struct error *visit_pace(struct visit *visit, uint64_t bytes);

/* Returns `error`. */
struct error *visit_fail(struct visit *visit, enum trouble trouble, struct error *error);

static inline bool visit_is_over(const struct visit *visit)
{
	return visit->found || visit->trouble > TROUBLE_PASSING;
}
