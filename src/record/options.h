/* Everything that a session is asked to do. */
#pragma once

#include "base/units.h"
#include "record/flags.h"
#include "record/scope.h"

#define DEFAULT_INTERVAL_NS NS_PER_MS
#define SHORTEST_INTERVAL_NS (100 * NS_PER_US)
#define LONGEST_INTERVAL_NS NS_PER_S
#define LONGEST_DURATION_NS (NS_PER_S * 3600 * 24 * 30)

struct recording_options {
	char *name;
	struct flag_set flags;
	bool are_flags_default;
	unsigned idle_stacks; /* stackwalk flags that were asked for without their events */
	bool checks_stacks;   /* each remembered stack is walked afresh too */
	struct scope scope;
	int64_t interval_ns;
	int64_t duration_ns; /* 0: until it is stopped */
	char *path;
	bool is_path_default; /* nobody asked for it, so an older trace there is kept */
};

static inline void recording_options_clear(struct recording_options *options)
{
	g_free(options->name);
	g_free(options->flags.left_out);
	g_free(options->scope.cgroup);
	g_free(options->path);
}

#define AUTO_OPTIONS __attribute__((cleanup(recording_options_clear))) struct recording_options
