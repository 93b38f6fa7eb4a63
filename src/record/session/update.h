/* Changes a session while it records. */
#pragma once

#include "record/session/run.h"

/*
 * `request` has the UPDATE_* values that are to change. What a recorder cannot change in place
 * needs a new run. That is then `next`, which is recording already; the caller closes the old one.
 */
struct error *update_run(struct run *run, const struct message *request, save_handler *on_triggered,
			 void *context, struct run **next);
