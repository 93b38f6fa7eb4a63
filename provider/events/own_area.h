/* This process's area, and its view of each session's pool. */
#pragma once

#include "area.h"

#define EXPORTED __attribute__((visibility("default")))

#define RARE __attribute__((noinline, cold))

/* Reached without a call, which is also what makes it safe in a signal handler. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* NULL until the first registration. After that it never moves, even in a forked child. */
extern struct area *own_area;
extern uint8_t *own_pools[AREA_SLOTS];
extern PER_THREAD uint32_t own_tid; /* 0 until it is needed */

/* 0, or an errno value. */
int own_area_create(void);

/* In a child, replaces the parent's area with one that has the same providers and types. */
void own_area_renew(void);

/* Sets `own_pools[slot]`, and returns it; NULL if it cannot. Safe in a signal handler. */
RARE uint8_t *own_area_map_pool(unsigned slot);

static inline int64_t own_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* NULL unless the provider is registered. */
static inline struct area_provider *own_entry(const struct xlens_provider *provider)
{
	const volatile uint32_t *sessions = __atomic_load_n(&provider->sessions, __ATOMIC_ACQUIRE);

	return sessions == &provider->no_sessions ? NULL : (struct area_provider *)sessions;
}
