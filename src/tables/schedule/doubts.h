/* The stretches of a trace in which events of the schedule were, or may have been, lost. */
#pragma once

#include "tables/model.h"

#define ANY_CPU UINT32_MAX

struct doubts;

/* Damage is found as chunks are read, so load these after the events that they are about. */
struct doubts *doubts_load(struct model *model);
void doubts_free(struct doubts *doubts);
DEFINE_AUTO(doubts)

/* The first time from `from_ns` on at which an event of `cpu` may be missing, or INT64_MAX. */
int64_t doubts_first(const struct doubts *doubts, uint32_t cpu, int64_t from_ns);
