/* Interrupt handlers and deferred work, named and written to the trace. */
#pragma once

#include "record/sources/record.h"
#include "record/stacks/kernel_frames.h"

struct interrupt_source;

/* Both are ids in the trace. */
struct handler_identity {
	uint32_t name;
	uint32_t stack; /* of one frame, the handler's function */
};

/* Borrows both. */
struct interrupt_source *interrupt_source_new(struct trace_writer *writer,
					      struct kernel_frames *frames);
void interrupt_source_free(struct interrupt_source *source);

struct handler_identity interrupt_source_identify(struct interrupt_source *source,
						  const struct handler *handler);

void interrupt_source_write(struct interrupt_source *source, const struct record *record);
