/* Takes each record of the event rings to its process, its stack and the source that writes it. */
#pragma once

#include "record/naming/namer.h"
#include "record/processes/processes.h"
#include "record/sources/probes.h"
#include "record/stacks/kernel_frames.h"

struct dispatch;

/* Borrows all that it is given. */
struct dispatch *dispatch_new(const struct recording_options *options, struct trace_writer *writer,
			      struct probes *probes, struct processes *processes,
			      struct namer *namer, struct names *names);
void dispatch_free(struct dispatch *dispatch);

/* What the records since the last look ask of the recorder. It clears what it has dealt with. */
struct dispatch_news {
	bool has_met_jit;
	bool has_new_cpu;
	uint32_t counted_tid; /* the last thread that a census found off the CPU */
	uint32_t counted_stack;
};

struct dispatch_news *dispatch_news(struct dispatch *dispatch);

struct stacks *dispatch_stacks(struct dispatch *dispatch);
struct kernel_frames *dispatch_kernel_frames(struct dispatch *dispatch);

/* Writes the state of what is reported only when it changes. */
void dispatch_begin(struct dispatch *dispatch, int64_t start_ns);

/* The processes must have been brought up to the record's time. */
void dispatch_record(struct dispatch *dispatch, const struct record *record);

/* From now on no user stack is walked, and each counts as lost. */
void dispatch_hurry(struct dispatch *dispatch);

void dispatch_write_counts(struct dispatch *dispatch, int64_t now_ns, bool is_paused);

/* Forgets the names of files that have long been out of use. */
void dispatch_age_names(struct dispatch *dispatch);

/* Writes the last counts, and the I/O that is still under way. */
void dispatch_finish(struct dispatch *dispatch, int64_t end_ns, bool is_paused);

void dispatch_hold(const struct dispatch *dispatch, struct holdings *holdings);
void dispatch_forget(struct dispatch *dispatch, const struct definition_set *kept);
