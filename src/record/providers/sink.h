/* What the three kinds of provider need of the recorder to write their events. All is borrowed. */
#pragma once

#include "record/pauses.h"
#include "record/providers/thread_ids.h"
#include "record/stacks/stacks.h"
#include "trace/logged/event_type.h"

struct sink {
	struct trace_writer *writer;
	struct probes *probes;
	struct processes *processes;
	struct stacks *stacks;
	const struct pauses *pauses;
	struct thread_ids *thread_ids;
	GArray *specs;
	GHashTable *types; /* their strings in the trace, by their texts */
	size_t type_bytes;
	GString *troubles; /* a line for each, up to a limit */
};

/* Its string in the trace, which stays for good; or 0 if there are too many. */
uint32_t sink_define(struct sink *sink, const struct event_type *type);

/* Takes `error`, which may be NULL. */
void sink_note_trouble(struct sink *sink, struct error *error);

/* Of a tracepoint or a USDT probe. `event` gives the time, the CPU and the thread. */
void sink_write(const struct sink *sink, const struct event_record *event, uint32_t stack,
		uint32_t type, const GByteArray *payload);
