/* Software perf events, one for each online CPU. They need no PMU. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"

struct cpu_event {
	uint32_t cpu;
	int fd;
};

/* Reads a list such as "0,2-3" into an array of uint32_t; NULL if it is malformed. */
GArray *cpu_list_parse(const char *text);

/* The kernel's list of online CPUs, as text. */
char *cpu_list_online(void);

/* An array of struct cpu_event that closes them when it is freed. */
struct error *cpu_events_open(struct perf_event_attr attributes, GArray **out);
