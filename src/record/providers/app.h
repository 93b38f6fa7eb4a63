/* This session's slot in one program's area: its filters, its lanes and its counts. */
#pragma once

#include "base/id_map.h"
#include "record/providers/area_file.h"
#include "record/providers/lane.h"
#include "record/providers/spec.h"

struct app {
	uint32_t pid;
	struct area_file file;
	unsigned slot;
	uint8_t *pool;
	int64_t clock_offset_ns; /* of its time namespace */
	bool has_ended;		 /* nothing writes to it any more */
	int64_t horizon_ns;  /* in this round, later events wait for one that is being written */
	struct id_map types; /* strings of the trace, by offset and provider */
	uint64_t counted[AREA_LOSS_COUNT];
	unsigned lane_count;
	struct lane lanes[];
};

/* Nothing is enabled yet. `pool_bytes` is rounded down to a power of two. */
struct error *app_open(uint32_t pid, uint32_t tid, uint64_t address, uint64_t pool_bytes,
		       struct app **out);

/* Disables all, and frees the pool's memory. */
void app_free(struct app *app);
DEFINE_AUTO(app)

/*
 * Enables the providers that `specs` ask for, which are then found, and disables the others; with
 * NULL, all. The caller then announces the change.
 */
void app_apply(struct app *app, GArray *specs);

/* Tells the program that we are alive. True if it had given up on us, and must be enabled anew. */
bool app_beat(struct app *app, int64_t now_ns);

/* Since the last call. */
uint64_t app_take_losses(struct app *app, enum area_loss loss);

/* Asks the enabled providers that `specs` name and that have callbacks. Returns how many. */
unsigned app_ask_for_state(struct app *app, const GArray *specs);

/* How many providers have been asked, and have not yet answered. */
unsigned app_count_unanswered(const struct app *app);

/* The text of a record's type, with its provider's line; NULL if it has none. */
char *app_read_type(const struct app *app, const struct area_record *record);
