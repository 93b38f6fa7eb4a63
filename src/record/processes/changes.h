/* What happens to processes. It comes through several buffers, and is put back in order here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/scope.h"

#define DELETED_MARKER " (deleted)"

/* An executable mapping, as the kernel describes it. */
struct mapped_code {
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	char *path; /* or a name such as "[vdso]" */
	bool is_deleted;
	uint64_t device;
	uint64_t inode;
	uint64_t generation;
	bool has_generation; /* /proc does not give it */
};

/* Takes the kernel's DELETED_MARKER off the end of `path`. */
void mapped_code_set_path(struct mapped_code *code, const char *path);
void mapped_code_clear(struct mapped_code *code);

struct process_origin {
	int64_t start_ns;
	uint32_t parent_pid;
	uint32_t inner_pid; /* in its own PID namespace */
	uint32_t uid;
	bool is_kernel_thread;
};

enum change_kind {
	CHANGE_FOUND, /* the first sight of a thread that was already there */
	CHANGE_BORN,
	CHANGE_RENAMED,
	CHANGE_EXEC_BEGAN, /* the old program's code is gone; the new one's mappings follow */
	CHANGE_EXEC_DONE,
	CHANGE_EXITED,
	CHANGE_MAPPED,
	CHANGE_LISTED, /* /proc listed the process's code */
};

struct change {
	enum change_kind kind;
	int64_t time_ns;
	uint64_t serial; /* orders changes that have the same time */
	uint32_t pid;
	uint32_t tid;
	char *thread_name;
	struct process_origin origin; /* found, born */
	uint32_t creator_pid;	      /* born: not the parent, under CLONE_PARENT */
	char *program;		      /* exec done */
	char *command_line;
	bool is_last_thread; /* exited */
	uint32_t exit_status;
	struct mapped_code code; /* mapped */
	GArray *listing;	 /* listed: of struct mapped_code */
};

void change_free(struct change *change);
DEFINE_AUTO(change)

struct change_queue;

struct change_queue *change_queue_new(void);
void change_queue_free(struct change_queue *queue);

/* Returns the new change, for the caller to fill in. */
struct change *change_queue_add(struct change_queue *queue, enum change_kind kind, int64_t time_ns,
				uint32_t pid);

/* Removes the earliest change, unless it is later than `until_ns`. */
struct change *change_queue_take(struct change_queue *queue, int64_t until_ns);
