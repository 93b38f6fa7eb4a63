/* Follows a wait from thread to thread, each time to what the waker was mostly doing meanwhile. */
#pragma once

#include "query/waits/tracks.h"

/* What chains are looked for in. The tables that only some of them need are loaded when one does.
 */
struct schedule {
	struct model *model;
	struct tracks *threads;
	struct tracks *cpus;
	struct table *samples;
};

struct schedule *schedule_load(struct model *model);
void schedule_free(struct schedule *schedule);
DEFINE_AUTO(schedule)

/* The time from leaving the CPU to getting it back that has `span` in it; or else `span`'s own. */
struct time_range schedule_wait_around(const struct schedule *schedule, const struct span *span);

/* What one thread did for most of the time that the link before it was waiting. */
struct link {
	struct span span; /* the longest piece; for running, with the stack that was sampled most */
	int64_t duration_ns;
	int64_t count;	 /* of pieces */
	bool is_endless; /* it was still waiting when the trace ended */
};

/* Who had the CPU that the last ready link was waiting for. */
struct holder {
	uint32_t actor;
	enum span_state state;
	int64_t duration_ns;
};

struct chain {
	struct time_range wait;
	GArray *links;	 /* from the stalled thread to the root cause */
	GArray *holders; /* the longest first */
};

/* `span` is a row of the schedule's threads. */
struct chain *chain_follow(struct schedule *schedule, const struct span *span);
void chain_free(struct chain *chain);
DEFINE_AUTO(chain)

static inline const struct link *chain_link(const struct chain *chain, size_t index)
{
	return &g_array_index(chain->links, struct link, index);
}

/* The thread behind a span's waker: that waker, or the sender of its packet. Or NOBODY. */
uint32_t waking_thread(const struct model *model, const struct span *span);
