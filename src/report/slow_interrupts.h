/* Handlers that kept a CPU for longer than a driver should. */
#pragma once

#include "report/request.h"

/*
 * kind, name, module, function, count, duration_ns, mean_ns, max_ns and max_at_ns; the worst first.
 */
struct rows *slow_interrupts_find(struct model *model, struct time_range range);

/* A line for the worst ISR and one for the worst DPC; empty if there is neither. */
char *slow_interrupts_format(const struct rows *slow, size_t width);
