/* Everything that a session is asked to do. */
#pragma once

#include "base/units.h"
#include "record/flags.h"
#include "record/scope.h"

#define DEFAULT_INTERVAL_NS NS_PER_MS
#define DEFAULT_FLUSH_NS (500 * NS_PER_MS)
#define LONGEST_DURATION_NS (NS_PER_S * 3600 * 24 * 30)

enum file_mode {
	MODE_SEQUENTIAL,
	MODE_CIRCULAR,
	MODE_NEW_FILE,
	MODE_APPEND,
};

/* As xperf spells them, ending with NULL. */
extern const char *const file_mode_names[];

/* In any case, and with or without a hyphen. */
struct error *file_mode_parse(const char *text, enum file_mode *mode);

enum {
	MOST_TRIGGERS = 16, /* of each kind */
	THREAD_NAME_BYTES = 16,
	MARK_PATTERN_BYTES = 256,
};

struct trigger_options {
	struct stall_limit {
		char thread[THREAD_NAME_BYTES]; /* a name or a tid */
		int64_t limit_ns;
	} stalls[MOST_TRIGGERS];
	unsigned stall_count;
	char marks[MOST_TRIGGERS][MARK_PATTERN_BYTES];
	unsigned mark_count;
	struct event_trigger {
		char name[MARK_PATTERN_BYTES]; /* with or without its provider's and a colon */
		int64_t limit_ns;	       /* of a region; 0 for an event */
	} events[2 * MOST_TRIGGERS];
	unsigned event_count;
	double cpu_percent; /* 0 for no such trigger */
	int64_t cpu_window_ns;

	int64_t after_ns;   /* that a save keeps */
	int64_t spacing_ns; /* from one trigger that saves to the next */
	unsigned most_saves;
};

static inline bool has_triggers(const struct trigger_options *triggers)
{
	return triggers->stall_count || triggers->mark_count || triggers->event_count ||
	       triggers->cpu_percent > 0;
}

/* xperf's way to give a size. Each is 0 unless it was given. */
struct buffer_counts {
	uint64_t kilobytes;
	uint64_t fewest;
	uint64_t most;
};

/* With xperf's defaults for what was not given. */
struct buffer_counts buffer_counts_complete(struct buffer_counts given);

struct recording_options {
	char *name;
	struct flag_set flags;
	bool are_flags_default;
	unsigned idle_stacks; /* stackwalk flags that were asked for without their events */
	bool checks_stacks;   /* each remembered stack is walked afresh too */
	struct scope scope;
	char *program;	      /* of the command, if there is one and it can be found */
	uint32_t command_pid; /* if that is in scope, and has yet to start */
	int64_t interval_ns;
	int64_t duration_ns; /* 0: until it is stopped */
	bool is_paused;	     /* at the start */
	struct trigger_options triggers;

	char *path;
	bool is_path_default; /* nobody asked for it, so an older trace there is kept */
	enum file_mode file_mode;
	int64_t flush_ns; /* 0 for the default, as are the sizes */
	uint64_t most_file_bytes;
	uint64_t ring_bytes;
	uint64_t buffer_bytes;
	struct buffer_counts buffers; /* if one of those two was given this way */
};

/* Sizes the ring, if there is one, or else the buffers. Earlier counts stay unless given again. */
void recording_options_count_buffers(struct recording_options *options, struct buffer_counts given);

struct error *interval_check(int64_t interval_ns);

/* Settles the flags, and refuses what would record nothing, cannot work or is past a limit. */
struct error *recording_options_check(struct recording_options *options);

struct recording_options recording_options_copy(const struct recording_options *options);
void recording_options_clear(struct recording_options *options);

#define AUTO_OPTIONS __attribute__((cleanup(recording_options_clear))) struct recording_options
