/*
 * What a trace that starts in the middle of a recording must say of the time before: the machine,
 * the processes and threads with their names and images, and what each thread and CPU was doing.
 */
#pragma once

#include "trace/reader.h"

struct past;

struct past *past_new(void);
void past_free(struct past *past);
DEFINE_AUTO(past)

/* Takes in the events before `until_ns`, a time since boot. Traces must come in their order. */
void past_add(struct past *past, struct trace *trace, int64_t until_ns);

/*
 * Forgets the threads that were gone by `now_ns`, with their processes, except those in
 * `wanted_tids`: a disk transfer can be the doing of a thread that has long ended.
 */
void past_forget_ended(struct past *past, int64_t now_ns, GHashTable *wanted_tids);

typedef void event_handler(void *context, const struct event *event);

/* The events that begin a trace which starts at `start_ns`. Their ids are those that were added. */
void past_list(const struct past *past, int64_t start_ns, event_handler *handle, void *context);
