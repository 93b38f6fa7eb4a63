/* The BPF programs of a session: loading them, reading their rings, and counting their losses. */
#pragma once

#include "record/options.h"
#include "record/sources/records.h"
#include "trace/writer.h"

struct probes;

/* Returning false ends the drain after this record. `size` covers at least the fixed part. */
typedef bool sample_handler(void *context, const struct sample_record *sample, size_t size);
typedef void lifetime_handler(void *context, const struct lifetime_record *record, size_t size);

struct probe_handlers {
	sample_handler *on_sample;
	lifetime_handler *on_lifetime;
	void *context;
};

/* Lifetimes flow from here on. Samples do once the timers run the sample program. */
struct error *probes_load(const struct recording_options *options, struct probe_handlers handlers,
			  struct probes **out);
void probes_free(struct probes *probes);
DEFINE_AUTO(probes)

int probes_sample_program(const struct probes *probes);
uint64_t probes_buffer_bytes(const struct probes *probes);

/* Readable while a ring holds records, but woken only when they cannot wait. */
int probes_sample_fd(const struct probes *probes);
int probes_lifetime_fd(const struct probes *probes);

void probes_drain_lifetimes(struct probes *probes);
void probes_drain_samples(struct probes *probes);

/* From now on, copies all that the limit allows of this process's stacks of unknown size. */
void probes_deepen(struct probes *probes, uint32_t pid);

/* Writes what was lost since the last call, and returns whether lifetimes were among it. */
bool probes_write_losses(struct probes *probes, struct trace_writer *writer, int64_t now_ns);
