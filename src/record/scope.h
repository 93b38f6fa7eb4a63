/* Which processes a session records. All zero is the whole system. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "record/sources/records.h"

struct scope {
	uint32_t pids[MOST_ROOTS]; /* these, and all that they start from now on */
	unsigned pid_count;
	bool is_command; /* the one pid is our child, which counts from its exec */
	char *cgroup;	 /* its folder; those below it count too */
	uint64_t cgroup_id;
};

/* `list` is pids joined by commas. */
struct error *scope_add_pids(struct scope *scope, const char *list);

/* `path` is a cgroup's folder, or its name as /proc/PID/cgroup gives it. */
struct error *scope_set_cgroup(struct scope *scope, const char *path);

/* "system", "command", "pid 12,34" or "cgroup PATH". */
char *scope_describe(const struct scope *scope);

/* The processes that are in scope already: an array of uint32_t. */
GArray *scope_list_processes(const struct scope *scope);

static inline bool scope_is_whole_system(const struct scope *scope)
{
	return !scope->cgroup && !scope->pid_count;
}
