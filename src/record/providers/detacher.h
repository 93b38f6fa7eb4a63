/*
 * Takes programs off tracepoints and probes in the background, since the kernel waits long over
 * each. There is one for the process, so that it can outlast a recorder that is replaced or
 * stopped.
 */
#pragma once

struct bpf_link;

/* Takes `link`. */
void detacher_add(struct bpf_link *link);

/* Waits for all. */
void detacher_finish(void);
