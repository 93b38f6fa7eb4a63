/* The programs in scope that log through libxlens, and their events in order of time. */
#pragma once

#include "record/providers/sink.h"
#include "record/providers/spec.h"

struct apps;

/* Borrows `sink` and `known`. Each program gets buffers of `pool_bytes`, or by default if 0. */
struct apps *apps_new(struct sink *sink, struct known_providers *known, uint64_t pool_bytes);
void apps_free(struct apps *apps);

/* A program has a new provider in the area at `address`. */
void apps_answer(struct apps *apps, uint32_t pid, uint32_t tid, uint64_t address, uint64_t knock);

/* A process was there before us, and may have registered some. */
void apps_look_into(struct apps *apps, uint32_t pid);

/* A process has exited, or become another program. */
void apps_note_end(struct apps *apps, uint32_t pid);

/* After the sink's specs have changed. */
void apps_apply(struct apps *apps);

/* Disables all. What has been logged is still to be read. */
void apps_stop(struct apps *apps);

/* A round reads the events up to a time. It may end before the last. */
void apps_begin_round(struct apps *apps, int64_t until_ns);

/* INT64_MAX if none is left. */
int64_t apps_next_ns(const struct apps *apps);

/* Writes the next, and a few more up to `until_ns`. Returns the time of the last. */
int64_t apps_write_some(struct apps *apps, int64_t until_ns);

/* True if the next should come soon. */
bool apps_end_round(struct apps *apps);

/* Events that are later than this were held back in the last round, for one still being written. */
int64_t apps_horizon_ns(const struct apps *apps);

void apps_write_losses(struct apps *apps, int64_t now_ns);

/* As app.h has them, for all programs. */
unsigned apps_ask_for_state(struct apps *apps, const GArray *specs);
unsigned apps_count_unanswered(const struct apps *apps);
