/* The steps of starting and stopping that xlens's commands and xperf's spelling of them share. */
#pragma once

#include <stdio.h>

#include "control/message.h"
#include "record/options.h"

/* Refuses options that would record nothing, or at an impossible rate. */
struct error *recording_check(struct recording_options *options);

/* Names the flags that the user asked for but that are not recorded. */
void recording_note_left_out(const struct recording_options *options);

/*
 * Stops a session and, unless `destination` is NULL, moves its trace there. `path` is where the
 * trace then is; it is set even on failure, if there is a trace.
 */
struct error *recording_stop(const char *name, const char *destination, char **path);

/* The error for several sessions stopped into one file. */
struct error *recording_cannot_merge(void);

/* The statuses of the sessions that are recording. Each of the others gets a message. */
struct error *recording_list_sessions(GPtrArray **statuses);

/* Says how a recording went. */
void recording_summarise(const struct message *status, const char *path);

/* These print "NAME : text" rows. */
void recording_list_flags(FILE *out, const struct flag *table);
void recording_list_groups(FILE *out);
