/*
 * Gets the names and lines of frames into the trace, off the hot path. A sandboxed worker does
 * the parsing. If a module kills it or holds it up, it is asked again for names alone, and after
 * that the module is left for analysis to find by build id.
 */
#pragma once

#include "record/processes/modules.h"

struct namer;

struct namer *namer_new(struct trace_writer *writer);
void namer_free(struct namer *namer);

/* `module` must be open. `tid` is a thread that maps it, under whose root its debug file may be. */
void namer_request(struct namer *namer, const struct module *module, uint32_t tid, uint32_t frame,
		   uint64_t address);

/* Sends what is due. The answers arrive through the main loop. */
void namer_dispatch(struct namer *namer);

/* Waits for all answers. If lines take too long, the rest get names alone. */
void namer_finish(struct namer *namer);

/* Waits briefly for the answers so far. */
void namer_catch_up(struct namer *namer);

void namer_hold(const struct namer *namer, struct holdings *holdings);
