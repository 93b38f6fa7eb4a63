/* A thread as it leaves a CPU, from a context switch or from a batch of compact ones. */
#pragma once

#include "import/etl/format/record.h"
#include "trace/events.h"

struct departure {
	uint64_t when; /* a time_key() */
	uint32_t tid;
	int8_t priority; /* this and the next two are as Windows numbers them */
	uint8_t state;
	uint8_t wait_reason;
};

/* Appends a batch's to an array of struct departure. */
void departures_read_batch(struct etl_record *record, GArray *departures);

enum scheduled_state departure_state(const struct departure *departure);

/* One of trace/reasons.h, or NULL. `has_transfer` is whether a disk has a request of the thread's.
 */
const char *departure_reason(const struct departure *departure, bool has_transfer);
