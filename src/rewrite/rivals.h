/* Of the traces that recorded a thread at the same time, which speaks for it in a merge. */
#pragma once

#include "rewrite/inputs.h"

/* Sets the input's detail: its events a second beside its rivals, those with stacks above all. */
void rivals_measure(struct input *input);

/*
 * Whether a rival has the events of that kind and task at that time, so that `input` is to leave
 * them out. A `task` of -1 is none.
 */
bool input_yields(const struct input *input, enum event_kind kind, int64_t task, int64_t time_ns);
