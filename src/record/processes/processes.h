/* The traced processes and their threads, kept current by applying changes in order of time. */
#pragma once

#include "record/processes/process.h"
#include "record/sources/records.h"

struct processes;

/* Borrows `writer` and `changes`. Without `tracks_code`, no mappings are read. */
struct processes *processes_new(struct trace_writer *writer, struct change_queue *changes,
				bool tracks_code);
void processes_free(struct processes *processes);

typedef void code_handler(void *context, uint32_t pid, const struct module *module);

/* Has `handle`, which may be NULL, hear of each module that a process maps or is forked with. */
void processes_observe_code(struct processes *processes, code_handler *handle, void *context);

/* Takes on a process that is running already, as /proc shows it. NULL if it is gone. */
struct process *processes_adopt(struct processes *processes, uint32_t pid);

/* Applies the queued changes up to `time_ns`. */
void processes_advance(struct processes *processes, int64_t time_ns);

/* The process that an event is of; NULL for the idle task, the outside, and the unknown. */
struct process *processes_of_event(struct processes *processes, const struct event_record *event);

/* Adds to `pids`, an array of uint32_t, those of the programs that have not ended. */
void processes_list_running(const struct processes *processes, GArray *pids);

/* After changes were lost, reads what /proc has now. */
void processes_recover(struct processes *processes);

/* Forgets what ended a while ago. */
void processes_tidy(struct processes *processes);

/* Writes all that has been put off. */
void processes_catch_up(struct processes *processes);

void processes_hold(const struct processes *processes, struct holdings *holdings);
void processes_forget(struct processes *processes, const struct definition_set *kept);
