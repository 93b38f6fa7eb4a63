/* Follows a wait from thread to thread, each time to what the waker was mostly doing meanwhile. */
#pragma once

#include "query/waits/schedule.h"

/* What one thread did for most of the time that the link before it was waiting. */
struct link {
	struct span span; /* the longest piece; for running, with the calls that most samples had */
	int64_t duration_ns;
	int64_t count;			    /* of pieces */
	int64_t state_ns[SPAN_STATE_COUNT]; /* all that its thread did meanwhile */
	struct awaited_file awaited;	    /* in the longest piece */
};

/* Who had the CPU that the last ready link was waiting for. */
struct holder {
	uint32_t actor;
	enum span_state state;
	int64_t duration_ns;
};

struct chain {
	struct time_range wait;
	GArray *links;	    /* from the stalled thread to the root cause */
	GArray *holders;    /* the longest first */
	bool is_of_stretch; /* `wait` is any stretch of a thread's life, and no single wait */
};

/* `span` is a row of the schedule's threads. */
struct chain *chain_follow(struct schedule *schedule, const struct span *span);

/* From what a thread mostly did in a stretch of time. NULL if nothing is known of that. */
struct chain *chain_follow_stretch(struct schedule *schedule, uint32_t life,
				   struct time_range range);

void chain_free(struct chain *chain);
DEFINE_AUTO(chain)

static inline const struct link *chain_link(const struct chain *chain, size_t index)
{
	return &g_array_index(chain->links, struct link, index);
}

/* The whole wait if it was blocked. If it was ready after a sleep, say, only that part counts. */
static inline struct time_range chain_stall(const struct chain *chain)
{
	const struct span *first = &chain_link(chain, 0)->span;

	if (chain->is_of_stretch)
		return (struct time_range){ first->from_ns,
					    first->from_ns + chain_link(chain, 0)->duration_ns };
	return first->state == SPAN_BLOCKED ? chain->wait
					    : (struct time_range){ first->from_ns, first->to_ns };
}
