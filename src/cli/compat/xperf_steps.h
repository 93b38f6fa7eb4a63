/* A step of xperf -i: one action, with the switches that follow it. */
#pragma once

#include "cli/compat/words.h"
#include "report/xperf/actions.h"

#define DEFAULT_ACTION "dumper"

struct action {
	const char *name;
	uint64_t switches; /* those that it takes */
	void (*write)(const struct action_request *request);
	enum event_kind kind; /* that it cannot do without, if `flags` is not NULL */
	const char *flags;
};

struct step {
	const struct action *action;
	struct action_request request;
	const char *from;
	const char *to;
	const char *output_path;
};

/* Fills in the action of that name, with none of its switches. */
struct error *step_begin(struct step *step, const char *action);

/* Takes the switch's values too. A switch of another action is an error. */
struct error *step_read_switch(struct step *step, struct words *words, const char *option);
