/*
 * Chooses the waits that are worth explaining. Each function takes rows of the schedule's threads.
 */
#pragma once

#include "query/rows.h"
#include "query/waits/schedule.h"

#define SHORTEST_STALL_NS NS_PER_MS

/*
 * Keeps the rows of the threads that have a tid or a name, or else are of a process of that name.
 */
struct error *stalls_keep_threads(struct rows *rows, const char *name);

/* Sets `span` to the main part of the longest wait, be it idle or not. False if there is none. */
bool stalls_find_longest_wait(const struct schedule *schedule, const struct rows *rows,
			      struct span *span);

/* Each thread's worst stall, the worst first: an array of struct span. */
GArray *stalls_list(const struct schedule *schedule, const struct rows *rows);
