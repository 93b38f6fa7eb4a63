/* One traced process, and the code that it has at the moment being recorded. */
#pragma once

#include "record/processes/address_space.h"
#include "record/processes/jit_code.h"

struct process {
	struct trace_writer *writer;
	uint32_t pid;
	struct process_origin origin;
	uint32_t name; /* this and the next are ids of strings in the trace */
	uint32_t command_line;
	struct address_space *space;
	struct jit_code *jit; /* NULL until it is needed */

	int64_t exec_began_ns; /* of an exec that is under way */
	int64_t ended_ns;
	uint64_t code_pages;   /* as of the last check for unmapped code */
	int64_t next_check_ns; /* no earlier than this */
	int64_t active_ns; /* when it last mapped code, or ran since; 0 if that has been checked */
};

/* It has the code of `parent`, if that is not NULL. Writes the event of its start. */
struct process *process_new(struct trace_writer *writer, uint32_t pid,
			    const struct process_origin *origin, uint32_t name,
			    uint32_t command_line, const struct process *parent);
void process_free(struct process *process);

void process_map(struct process *process, struct modules *modules,
		 const struct module_sighting *sighting);

/* Drops the old program's code. */
void process_begin_exec(struct process *process, int64_t time_ns);
void process_finish_exec(struct process *process, int64_t time_ns, const char *name,
			 const char *command_line);

/* Queues a listing of its code if a sample suggests that some was unmapped. */
void process_check_code(struct process *process, uint32_t tid, uint64_t code_pages, int64_t time_ns,
			struct change_queue *changes);

/* The same for one that mapped code and has since gone quiet, so that no sample will tell. */
void process_check_if_quiet(struct process *process, int64_t now_ns, struct change_queue *changes);

/* `tid` is one of its threads. */
struct jit_code *process_jit(struct process *process, uint32_t tid);

/* Writes what has been put off: inherited mappings, and names of JIT code. */
void process_catch_up(struct process *process, int64_t time_ns);
