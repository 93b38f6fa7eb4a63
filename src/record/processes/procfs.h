/* What /proc says of processes that were there before we looked. Any may be gone at any moment. */
#pragma once

#include "base/cursor.h"
#include "record/processes/changes.h"

struct listed_thread {
	uint32_t tid;
	int64_t start_ns;
	char name[64];
};

struct listed_process {
	struct process_origin origin;
	char *program;
	char *command_line;
	GArray *threads; /* of struct listed_thread; never empty */
};

/* NULL if it is gone, or a zombie. */
struct listed_process *procfs_read_process(uint32_t pid);
void listed_process_free(struct listed_process *process);
DEFINE_AUTO(listed_process)

/* The executable mappings that thread `tid` sees, in order: an array of struct mapped_code. */
GArray *procfs_read_code(uint32_t tid);

/* An array of uint32_t. */
GArray *procfs_list_processes(void);

/* The pid of the process that has thread `tid`, or 0. */
uint32_t procfs_process_of(uint32_t tid);

/* A handle on the root folder that thread `tid` sees, or -1. */
int procfs_open_root(uint32_t tid);

/* Joins with spaces arguments that each end in NUL, as the kernel keeps them. */
char *command_line_format(struct cursor arguments, bool is_cut);

/* The exit status that a shell would give for a status from wait(). */
uint32_t exit_status_of(int wait_status);
