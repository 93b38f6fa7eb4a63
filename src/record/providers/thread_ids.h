/* A thread's id in the trace, from the one that the kernel or its own container knows it by. */
#pragma once

#include "base/id_map.h"
#include "record/sources/records.h"

#include <glib.h>

struct thread_ids {
	struct id_map ids; /* by pid and inner tid; and by 0 and the kernel's tid */
	GHashTable *ended; /* the rounds of tidying since, by tid */
};

void thread_ids_init(struct thread_ids *ids);
void thread_ids_clear(struct thread_ids *ids);
void thread_ids_note(struct thread_ids *ids, const struct lifetime_record *record);

/* Forgets the threads that had ended a few calls ago. */
void thread_ids_tidy(struct thread_ids *ids);

/* A program can claim any tid, and one that is not its own counts as its first thread's. */
static inline uint32_t thread_ids_of_inner(const struct thread_ids *ids, uint32_t pid, uint32_t tid)
{
	return id_map_get(&ids->ids, pid, tid) ?: pid;
}

static inline uint32_t thread_ids_of_kernels(const struct thread_ids *ids, uint32_t tid)
{
	return id_map_get(&ids->ids, 0, tid) ?: OUTSIDE_ID;
}
