/* Software perf events, one for each online CPU. They need no PMU. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"

struct cpu_event {
	uint32_t cpu;
	int fd;
};

#define NO_PROGRAM (-1)

/*
 * An array of struct cpu_event that closes them when it is freed. Each sample runs the BPF
 * `program`.
 */
struct error *cpu_events_open(struct perf_event_attr attributes, int program, GArray **out);
