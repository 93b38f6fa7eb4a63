/* Processes and threads. */
#pragma once

#include "import/etl/machine/lives.h"

extern const struct area tasks_area;

/*
 * In the survey: a record says that this thread, which may be ETL_NOBODY, is of this process.
 * Without the kernel's session, that is all that is known of either.
 */
void tasks_mention(struct import *import, uint32_t pid, uint32_t tid, int64_t time_ns);

/* The same for a process that has this program loaded, by its name among the import's texts. */
void tasks_mention_program(struct import *import, uint32_t pid, uint32_t name, int64_t time_ns);

/* The rest are for after the survey. This one may return NULL. */
const struct life *tasks_process_at(const struct import *import, uint32_t pid, int64_t time_ns);

/* ETL_NOBODY if the thread is not known. */
uint32_t tasks_pid_of(const struct import *import, uint32_t tid, int64_t time_ns);

/* Of struct life. */
const GArray *tasks_threads(const struct import *import);

/* Whether only the rundown at its end tells what there was, as when its start was overwritten. */
bool tasks_lack_first_rundown(const struct import *import);
