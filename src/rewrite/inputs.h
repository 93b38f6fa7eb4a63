/* The traces of a merge: where each lies on the one clock, and which ran side by side. */
#pragma once

#include "rewrite/copier.h"
#include "rewrite/lives.h"

/* Real pids are below this. Those of another machine that would clash get a multiple added. */
#define PID_SHIFT 10000000

struct input {
	struct trace *trace;
	struct copier *copier;
	struct lives *lives;
	struct event session;
	struct event machine;
	bool is_whole_system;
	unsigned order; /* of its start among the others */

	int64_t shift_ns; /* added to its times, as the next two are to its ids */
	uint32_t pid_shift;
	uint32_t cpu_shift;
	struct time_range range; /* this and the next are on the merged clock */
	GArray *recorded;	 /* its range without its pauses */
	GPtrArray *rivals;	 /* the inputs that recorded the same machine at the same time */
	double detail[EVENT_KIND_COUNT]; /* see rivals_measure() */
};

/* An array of struct input, in the order of their starts. Each one's lives have been compared. */
struct error *inputs_place(GPtrArray *traces, struct trace_writer *writer, GPtrArray **out);

static inline const char *input_text(const struct input *input, const struct event *event,
				     unsigned field)
{
	return copier_text(input->copier, event->values[field]);
}
