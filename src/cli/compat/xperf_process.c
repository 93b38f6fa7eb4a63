/* xperf -i TRACE, with its actions. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/compat/xperf.h"
#include "cli/compat/xperf_symbols.h"
#include "cli/console.h"
#include "report/quality.h"
#include "report/xperf/actions.h"
#include "tables/marks.h"

const char *const xperf_process_options[] = {
	"i",	      "o",
	"symbols",    "target",
	"quiet",      "tle",
	"tti",	      "a",
	"ao",	      "range",
	"util",	      "detail",
	"freq",	      "summary",
	"thread",     "image",
	"tree",	      "timespan",
	"timezone",   "withcmdline",
	"withsids",   "stacktimeshifting",
	"avail",      "process",
	"exc_dpcisr", "counts",
	"list",	      "stacks",
	"dpc",	      "isr",
	"interval",   "bucket",
	"overlap",    "file",
	"bytes",      "pids",
	"exes",	      "marks",
	"times",      "build",
	"imageid",    "dbgid",
	NULL,
};

struct action {
	const char *name;
	uint64_t switches; /* those that it takes */
	void (*write)(const struct action_request *request);
	enum event_kind kind; /* that it cannot do without, if `flags` is not NULL */
	const char *flags;
};

/* The first is the default. Its stacks always come joined, and right after their events. */
static const struct action actions[] = {
	{ "dumper", SWITCH_RANGE | SWITCH_JOIN_STACKS, action_dumper },
	{ "profile", SWITCH_RANGE | SWITCH_UTIL | SWITCH_DETAIL | SWITCH_FREQ, action_profile },
	{ "cswitch",
	  SWITCH_RANGE | SWITCH_AVAIL | SWITCH_UTIL | SWITCH_PROCESS | SWITCH_THREAD |
		  SWITCH_WITHOUT_INTERRUPTS,
	  action_cswitch, EVENT_SWITCH, "CSWITCH" },
	{ "readythread", SWITCH_RANGE | SWITCH_COUNTS | SWITCH_LIST | SWITCH_STACKS,
	  action_readythread, EVENT_WAKE, "DISPATCHER" },
	{ "dpcisr",
	  SWITCH_RANGE | SWITCH_DPC | SWITCH_ISR | SWITCH_SUMMARY | SWITCH_INTERVAL | SWITCH_BUCKET,
	  action_dpcisr, EVENT_INTERRUPT, "DPC and INTERRUPT" },
	{ "cpudisk",
	  SWITCH_THREAD | SWITCH_WITHOUT_INTERRUPTS | SWITCH_PIDS | SWITCH_EXES | SWITCH_MARKS |
		  SWITCH_TIMES | SWITCH_RANGE,
	  action_cpudisk },
	{ "diskio",
	  SWITCH_RANGE | SWITCH_UTIL | SWITCH_SUMMARY | SWITCH_COUNTS | SWITCH_DETAIL |
		  SWITCH_OVERLAP,
	  action_diskio, EVENT_DISK_IO, "DISK_IO" },
	{ "hardfault", SWITCH_RANGE | SWITCH_FILE | SWITCH_BYTES, action_hardfault,
	  EVENT_PAGE_FAULT, "HARD_FAULTS" },
	{ "pagefault", SWITCH_RANGE | SWITCH_DETAIL, action_pagefault, EVENT_PAGE_FAULT,
	  "ALL_FAULTS" },
	{ "filename", SWITCH_RANGE, action_filename },
	{ "perfctrs", SWITCH_RANGE, action_perfctrs, EVENT_COUNTER, "PERF_COUNTER" },
	{ "marks", SWITCH_RANGE | SWITCH_SUMMARY, action_marks },
	{ "process",
	  SWITCH_RANGE | SWITCH_THREAD | SWITCH_IMAGE | SWITCH_TREE | SWITCH_COMMAND_LINE |
		  SWITCH_USER,
	  action_process },
	{ "symcache", SWITCH_BUILD | SWITCH_IMAGE_ID | SWITCH_DEBUG_ID, action_symcache },
	{ "tracestats", SWITCH_TIMESPAN | SWITCH_DETAIL | SWITCH_LOCAL_TIME, action_tracestats },
};

static const struct {
	const char *name;
	enum action_switch bit;
} switches[] = {
	{ "range", SWITCH_RANGE },
	{ "util", SWITCH_UTIL },
	{ "detail", SWITCH_DETAIL },
	{ "freq", SWITCH_FREQ },
	{ "summary", SWITCH_SUMMARY },
	{ "thread", SWITCH_THREAD },
	{ "image", SWITCH_IMAGE },
	{ "tree", SWITCH_TREE },
	{ "timespan", SWITCH_TIMESPAN },
	{ "timezone", SWITCH_LOCAL_TIME },
	{ "withcmdline", SWITCH_COMMAND_LINE },
	{ "withsids", SWITCH_USER },
	{ "stacktimeshifting", SWITCH_JOIN_STACKS },
	{ "avail", SWITCH_AVAIL },
	{ "process", SWITCH_PROCESS },
	{ "exc_dpcisr", SWITCH_WITHOUT_INTERRUPTS },
	{ "counts", SWITCH_COUNTS },
	{ "list", SWITCH_LIST },
	{ "stacks", SWITCH_STACKS },
	{ "dpc", SWITCH_DPC },
	{ "isr", SWITCH_ISR },
	{ "interval", SWITCH_INTERVAL },
	{ "bucket", SWITCH_BUCKET },
	{ "overlap", SWITCH_OVERLAP },
	{ "file", SWITCH_FILE },
	{ "bytes", SWITCH_BYTES },
	{ "pids", SWITCH_PIDS },
	{ "exes", SWITCH_EXES },
	{ "marks", SWITCH_MARKS },
	{ "times", SWITCH_TIMES },
	{ "build", SWITCH_BUILD },
	{ "imageid", SWITCH_IMAGE_ID },
	{ "dbgid", SWITCH_DEBUG_ID },
};

struct step {
	const struct action *action;
	struct action_request request;
	const char *from;
	const char *to;
	const char *output_path;
};

struct plan {
	const char *input_path;
	const char *output_path;
	struct xperf_symbols symbols;
	bool is_for_machine;
	bool tolerates_loss;
	GArray *steps;
};

static struct error *add_step(struct plan *plan, const char *name)
{
	const char *known[G_N_ELEMENTS(actions) + 1] = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
		struct step step = {
			&actions[i],
			{ .range = ALL_TIME, .step_ns = NS_PER_S, .bucket_ns = 2 * NS_PER_S }
		};

		known[i] = actions[i].name;
		if (text_equal_nocase(known[i], name)) {
			g_array_append_val(plan->steps, step);
			return NULL;
		}
	}
	return error_unknown_name("action", name, known);
}

static struct step *current_step(struct plan *plan)
{
	if (!plan->steps->len)
		add_step(plan, actions->name);
	return &g_array_index(plan->steps, struct step, plan->steps->len - 1);
}

/* Sets `is_second` if the option's value is `second`. The only other value allowed is `first`. */
static struct error *read_choice(struct words *words, const char *option, const char *first,
				 const char *second, bool *is_second)
{
	const char *value;

	TRY(words_need_value(words, option, &value));
	*is_second = text_equal_nocase(value, second);
	if (*is_second || text_equal_nocase(value, first))
		return NULL;
	return error_new(ERROR_USAGE, "-%s takes %s or %s, not '%.80s'", option, first, second,
			 value);
}

static struct error *read_list(struct words *words, const char *option, struct word_list *list)
{
	*list = (struct word_list){ words->next };
	while (words_take_value(words))
		list->count++;
	/* No marks means the whole trace. */
	if (!list->count && !g_str_equal(option, "marks"))
		return error_new(ERROR_USAGE, "-%s needs at least one value", option);
	for (size_t i = 0; i < list->count && g_str_equal(option, "pids"); i++)
		if (!g_ascii_string_to_unsigned(list->words[i], 10, 0, G_MAXUINT32, NULL, NULL))
			return error_new(ERROR_USAGE, "-pids takes numbers, not '%.80s'",
					 list->words[i]);
	return NULL;
}

static struct error *read_switch_values(struct step *step, struct words *words, const char *option,
					enum action_switch bit)
{
	bool is_set = true;
	const char *value;

	if (bit & (SWITCH_RANGE | SWITCH_TIMES)) {
		TRY(words_need_value(words, option, &step->from));
		step->to = words_take_value(words);
	} else if (bit & (SWITCH_PIDS | SWITCH_EXES | SWITCH_MARKS)) {
		TRY(read_list(words, option,
			      bit == SWITCH_PIDS   ? &step->request.pids
			      : bit == SWITCH_EXES ? &step->request.exes
						   : &step->request.marks));
	} else if ((bit & (SWITCH_UTIL | SWITCH_AVAIL | SWITCH_INTERVAL | SWITCH_BUCKET)) &&
		   (value = words_take_value(words))) {
		int64_t *step_ns =
			bit == SWITCH_BUCKET ? &step->request.bucket_ns : &step->request.step_ns;

		TRY(time_parse(value, NS_PER_S, step_ns));
		if (*step_ns < NS_PER_MS)
			return error_new(ERROR_USAGE, "-%s takes a step of at least 1ms", option);
	} else if (bit == SWITCH_LOCAL_TIME) {
		TRY(read_choice(words, "timezone", "utc", "local", &is_set));
	} else if (bit == SWITCH_TIMESPAN && *words->next &&
		   text_equal_nocase(*words->next, "actual")) {
		words->next++; /* which it always is */
	}
	step->request.switches |= is_set ? bit : 0;
	return NULL;
}

static struct error *read_switch(struct step *step, struct words *words, const char *option)
{
	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
		if (g_str_equal(switches[i].name, option) &&
		    (step->action->switches & switches[i].bit))
			return read_switch_values(step, words, option, switches[i].bit);
	return error_new(ERROR_USAGE, "the action %s has no option -%s", step->action->name,
			 option);
}

static struct error *read_option(struct plan *plan, struct words *words, const char *option)
{
	const char *value;

	if (g_str_equal(option, "i")) {
		bool is_second = plan->input_path;

		TRY(words_need_value(words, option, &plan->input_path));
		if (is_second || words_take_value(words))
			return error_new(ERROR_USAGE, "this version reads one trace at a time");
		return NULL;
	}
	if (g_str_equal(option, "o"))
		return words_need_value(words, option, &plan->output_path);
	if (g_str_equal(option, "ao"))
		return words_need_value(words, option, &current_step(plan)->output_path);
	if (g_str_equal(option, "target"))
		return read_choice(words, option, "human", "machine", &plan->is_for_machine);
	if (g_str_equal(option, "a")) {
		TRY(words_need_value(words, option, &value));
		return add_step(plan, value);
	}
	if (g_str_equal(option, "symbols")) {
		xperf_symbols_read(&plan->symbols, words);
		return NULL;
	}
	plan->tolerates_loss |= g_str_equal(option, "tle");
	plan->symbols.is_quiet |= g_str_equal(option, "quiet");
	/* Our traces have no time inversions. */
	if (g_str_equal(option, "tle") || g_str_equal(option, "tti") ||
	    g_str_equal(option, "quiet"))
		return NULL;
	return read_switch(current_step(plan), words, option);
}

static struct error *check_marks(struct model *model, struct word_list names)
{
	for (size_t i = 0; i < names.count; i++) {
		AUTO(rows) *marks = query_range(model, &marks_table, ALL_TIME);
		size_t row = 0;

		while (row < marks->count &&
		       !text_equal_nocase(rows_text(marks, row, "text"), names.words[i]))
			row++;
		if (row == marks->count)
			return error_new(ERROR_USAGE,
					 "the trace has no mark '%.80s'; -a marks lists them",
					 names.words[i]);
	}
	return NULL;
}

static struct error *prepare_steps(struct plan *plan, struct model *model)
{
	int64_t lost = quality_lost_events(model);
	const struct trace_summary *summary = trace_summary(model->trace);

	g_autofree char *paused = time_format(query_paused_ns(model, ALL_TIME));

	if (query_paused_ns(model, ALL_TIME))
		console_say(
			"warning: the recording was paused for %s; shares leave that out, and a step within it is 0",
			paused);
	for (unsigned i = 0; i < plan->steps->len; i++) {
		struct step *step = &g_array_index(plan->steps, struct step, i);

		/* The statistics are how one finds out about losses. */
		if (lost && !plan->tolerates_loss && step->action->write != action_tracestats)
			return error_new(
				ERROR_FAILED,
				"%" PRId64
				" Events were lost in this trace; add -tle to read it all the same",
				lost);
		if (step->action->flags && !summary->rows[step->action->kind])
			console_say("warning: the trace has no events for -a %s; they come from %s",
				    step->action->name, step->action->flags);
		if (step->from)
			TRY(marks_parse_range(model, step->from, step->to, NS_PER_US,
					      &step->request.range));
		TRY(check_marks(model, step->request.marks));
		step->request.model = model;
		step->request.path = plan->input_path;
		step->request.has_symbols = plan->symbols.is_on;
		step->request.is_for_machine = plan->is_for_machine;
	}
	return NULL;
}

static struct error *run_steps(const struct plan *plan, FILE *shared)
{
	for (unsigned i = 0; i < plan->steps->len; i++) {
		struct step *step = &g_array_index(plan->steps, struct step, i);

		step->request.out = shared;
		if (step->output_path)
			TRY(console_open_output(step->output_path, plan->input_path,
						&step->request.out));
		step->action->write(&step->request);
		if (step->output_path)
			TRY(console_close_output(step->request.out));
	}
	return NULL;
}

static bool needs_names(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->steps->len; i++) {
		const struct step *step = &g_array_index(plan->steps, struct step, i);

		if (xperf_symbols_are_needed(&plan->symbols, step->action->name,
					     step->request.switches))
			return true;
	}
	return false;
}

struct error *xperf_process(struct words *words)
{
	g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct step));
	struct plan plan = { .steps = steps };
	AUTO(model) *model = NULL;
	const char *option;
	FILE *out;

	while (*words->next) {
		TRY(words_take_option(words, &option));
		TRY(read_option(&plan, words, option));
	}
	current_step(&plan);
	TRY(xperf_symbols_open(&plan.symbols, plan.input_path, needs_names(&plan), &model));
	TRY(prepare_steps(&plan, model));
	TRY(console_open_output(plan.output_path, plan.input_path, &out));
	AUTO(error) *failure = run_steps(&plan, out);
	AUTO(error) *unwritten = console_close_output(out);

	quality_warn(&(struct report_request){ .model = model, .warn = console_warn }, NULL);
	return failure ? take(failure) : take(unwritten);
}
