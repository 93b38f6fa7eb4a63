/* The options of `record`, `start` and `update`. */
#pragma once

#include "cli/arguments.h"
#include "record/options.h"

#define DEFAULT_FILE "trace.xlens"

extern const struct option_spec changeable_specs[]; /* those that `update` takes too */
extern const struct option_spec starting_specs[];

/* Leaves 0 or NULL whatever was not given. It does not read the flags. */
struct error *recording_read_changeable(const struct arguments *arguments,
					struct recording_options *options);

/* All of them, with their defaults, and checked. */
struct error *recording_read_options(const struct arguments *arguments, const char *default_path,
				     struct recording_options *options);
