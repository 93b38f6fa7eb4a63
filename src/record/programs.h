/* The recorder's side of libxlens: who may have the gate, and the marks that they send. */
#pragma once

#include "record/sources/probes.h"

struct programs;

/* `tid` is 0 unless it is known to be the sender's. */
typedef void program_mark_handler(void *context, int64_t time_ns, uint32_t tid, const char *text);

/* Borrows `scope` and `probes`. NULL if all the sockets that programs try are taken. */
struct programs *programs_listen(const struct scope *scope, const struct probes *probes,
				 program_mark_handler *on_mark, void *context);
void programs_free(struct programs *programs);

/* Handles the marks that have been sent so far. The main loop does so too. */
void programs_drain(struct programs *programs);

bool programs_are_connected(struct programs *programs);
