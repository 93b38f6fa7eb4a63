/*
 * The stacks that Windows walked, as addresses. Most come in records of their own, in two halves,
 * whole or as keys, and say only the thread and the time of the event that they belong to.
 */
#pragma once

#include "import/etl/import.h"

extern const struct area walks_area;

/* In place of a half whose key was never defined. */
#define TRAIL_LOST UINT32_MAX

/* One list of addresses, innermost first. The kernel's come before the process's. */
struct trail {
	const uint64_t *addresses;
	uint32_t kernel_count;
	uint32_t count;
};

/* The trails that have its two halves; 0 for a half that it lacks. */
struct walk {
	uint32_t kernel;
	uint32_t user;
};

/* In the survey, with each of the providers' records that has a stack. */
void walks_survey_item(struct import *import, const struct etl_extras *extras);

/* The rest are for after it. `cpu` tells the idle threads apart. */
struct walk walks_find(const struct import *import, uint32_t tid, uint16_t cpu, int64_t time_ns);
struct walk walks_of_item(struct import *import, const struct etl_extras *extras);

/* It is good until the next call of walks_of_item(). */
struct trail walks_trail(const struct import *import, uint32_t id);
