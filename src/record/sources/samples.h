/* The timers that take CPU samples. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define SAMPLER_NAME "timer"

struct sampler;

/* Each CPU's timer will run the BPF program `program` once it is started. */
struct error *sampler_open(int program, int64_t interval_ns, struct sampler **out);
void sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);
void sampler_free(struct sampler *sampler);
DEFINE_AUTO(sampler)
