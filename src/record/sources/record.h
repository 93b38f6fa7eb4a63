/* One record from a ring of events, split into its parts. */
#pragma once

#include "base/cursor.h"
#include "record/sources/records.h"

struct record {
	const struct event_record *event;
	const struct stack_capture *capture; /* if `event->captured` says so */
	struct cursor kernel_bytes;
	struct cursor user_bytes;
	const struct handler *handler; /* for the kinds that have one */
};

/* The kernel vouches for `size`, and only our own programs write the bytes. */
static inline struct record record_over(const struct event_record *event, size_t size)
{
	struct record record = { event, .handler = (const void *)(event + 1) };

	if (event->captured) {
		record.capture = (const void *)(event + 1);
		record.user_bytes = cursor_over(record.capture + 1,
						size - sizeof(*event) - sizeof(*record.capture));
		record.kernel_bytes = cursor_slice(&record.user_bytes, record.capture->kernel_size);
	}
	return record;
}
