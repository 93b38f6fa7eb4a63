#include "cli/compat/xperf_plan.h"

#include "base/text.h"
#include "cli/compat/xperf.h"
#include "cli/compat/xperf_lists.h"
#include "cli/console.h"
#include "control/registry.h"

#define SESSION_OPTIONS                                                                            \
	"on", "stackwalk", "f", "buffersize", "minbuffers", "maxbuffers", "maxfile", "filemode",   \
		"flushtimer", "clocktype"
#define ABSENT_OPTIONS "realtime", "heap", "critsec", "pids", "pidnewprocess", "boottrace"

enum {
	LONGEST_FLUSH_S = 3600,
};

const char *const xperf_record_options[] = {
	"start",   "update",	"flush",	"buffering",	 "setprofint",	 "profint", "stop",
	"stopall", "d",		"merge",	"compress",	 "injectonly",	 "m",	    "mf",
	"loggers", "providers", "capturestate", SESSION_OPTIONS, ABSENT_OPTIONS, NULL,
};

static void free_clause(void *clause)
{
	recording_options_clear(&((struct clause *)clause)->options);
	g_free(clause);
}

void plan_free(struct plan *plan)
{
	g_ptr_array_unref(plan->clauses);
	g_ptr_array_unref(plan->marks);
	g_ptr_array_unref(plan->stops);
	g_ptr_array_unref(plan->merged);
	g_free(plan);
}

static struct clause *add_clause(struct plan *plan, enum clause_kind kind, const char *logger)
{
	struct clause *clause = g_new0(struct clause, 1);

	clause->kind = kind;
	clause->options.name = g_strdup(session_name(logger));
	clause->options.flags.is_for_kernel =
		text_equal_nocase(clause->options.name, DEFAULT_SESSION);
	plan->start_count += kind == CLAUSE_START;
	g_ptr_array_add(plan->clauses, clause);
	return clause;
}

/* A session's options bind to the clause before them, or else start the kernel logger. */
static struct clause *current_clause(struct plan *plan)
{
	return plan->clauses->len ? plan->clauses->pdata[plan->clauses->len - 1]
				  : add_clause(plan, CLAUSE_START, NULL);
}

static struct error *read_stackwalk(struct flag_set *flags, const char *list)
{
	g_autofree char *text = NULL;

	if (*list != '@')
		return flag_set_add_stacks(flags, list);
	TRY(words_read_list(list + 1, &text));
	return error_wrap(flag_set_add_stacks(flags, text), "%s", list + 1);
}

/* As in xperf, 0 asks for the default. */
static struct error *read_count(const char *option, const char *value, uint64_t most, uint64_t unit,
				uint64_t *out)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(value, 10, 0, most, &number, NULL))
		return error_new(ERROR_USAGE, "-%s takes a whole number up to %u, not '%.80s'",
				 option, (unsigned)most, value);
	*out = number * unit;
	return NULL;
}

static struct error *read_setting(struct recording_options *options, const char *option,
				  const char *value)
{
	static const char *const clocks[] = { "cycle", "perfcounter", "systemtime", NULL };
	g_autofree char *lower = g_ascii_strdown(value, -1);

	if (g_str_equal(option, "buffersize"))
		return read_count("BufferSize", value, LARGEST_BUFFER_KB, 1,
				  &options->buffers.kilobytes);
	if (g_str_equal(option, "minbuffers"))
		return read_count("MinBuffers", value, MOST_BUFFER_COUNT, 1,
				  &options->buffers.fewest);
	if (g_str_equal(option, "maxbuffers"))
		return read_count("MaxBuffers", value, MOST_BUFFER_COUNT, 1,
				  &options->buffers.most);
	if (g_str_equal(option, "maxfile"))
		return read_count("MaxFile", value, LARGEST_FILE_MB, BYTES_PER_MB,
				  &options->most_file_bytes);
	if (g_str_equal(option, "flushtimer"))
		return read_count("FlushTimer", value, LONGEST_FLUSH_S, NS_PER_S,
				  (uint64_t *)&options->flush_ns);
	if (g_str_equal(option, "filemode"))
		return file_mode_parse(value, &options->file_mode);
	/* The one clock here is as fine as the finest of those. */
	return g_strv_contains(clocks, lower) ? NULL
					      : error_unknown_name("clock type", value, clocks);
}

static struct error *read_session_option(struct plan *plan, const char *option, const char *value)
{
	struct clause *clause = current_clause(plan);
	struct recording_options *options = &clause->options;

	if (clause->kind == CLAUSE_CAPTURE_STATE)
		return error_new(ERROR_USAGE, "-capturestate does not take -%s", option);
	if (g_str_equal(option, "f")) {
		g_free(options->path);
		options->path = g_strdup(value);
		return NULL;
	}
	if (clause->kind == CLAUSE_FLUSH ||
	    (clause->kind == CLAUSE_UPDATE && g_str_equal(option, "filemode")))
		return error_new(ERROR_USAGE, "-%s does not take -%s",
				 clause->kind == CLAUSE_FLUSH ? "flush" : "update", option);
	clause->has_events |= g_str_equal(option, "on");
	clause->has_stacks |= g_str_equal(option, "stackwalk");
	if (g_str_equal(option, "on"))
		return flag_set_add_events(&options->flags, value);
	if (g_str_equal(option, "stackwalk"))
		return read_stackwalk(&options->flags, value);
	return read_setting(options, option, value);
}

/* Without a number it is the default. "cached" asks for what is always so here. */
static struct error *read_interval(struct plan *plan, struct words *words)
{
	plan->interval_ns = DEFAULT_INTERVAL_NS;
	for (const char *value; (value = words_take_value(words));) {
		guint64 ticks;

		if (text_equal_nocase(value, "cached"))
			continue;
		if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT32, &ticks, NULL))
			return error_new(ERROR_USAGE,
					 "-SetProfInt takes a number of 100 ns, not '%.80s'",
					 value);
		plan->interval_ns = (int64_t)ticks * PROFILE_TICK_NS;
	}
	return interval_check(plan->interval_ns);
}

static struct error *read_capture(struct plan *plan, struct words *words)
{
	const char *logger = words_take_value(words);
	const char *list = words_take_value(words);
	struct flag_set *flags = &add_clause(plan, CLAUSE_CAPTURE_STATE, logger)->options.flags;

	flags->is_for_kernel = false;
	TRY(flag_set_add_events(flags, list ?: ""));
	return flags->providers
		       ? NULL
		       : error_new(ERROR_USAGE,
				   "-capturestate takes a session, and then its providers");
}

static void add_stop(struct plan *plan, const char *logger)
{
	const char *name = session_name(logger);

	if (!g_ptr_array_find_with_equal_func(plan->stops, name, g_str_equal, NULL))
		g_ptr_array_add(plan->stops, g_strdup(name));
}

static struct error *read_option_with_value(struct plan *plan, struct words *words,
					    const char *option)
{
	const char *value;

	TRY(words_need_value(words, option, &value));
	if (g_str_equal(option, "m") || g_str_equal(option, "mf"))
		g_ptr_array_add(plan->marks, (void *)value);
	else if (g_str_equal(option, "d"))
		plan->destination = value;
	else
		return read_session_option(plan, option, value);
	return NULL;
}

static struct error *read_option(struct plan *plan, struct words *words, const char *option)
{
	static const char *const absent[] = { ABSENT_OPTIONS, NULL };
	/* A trace is always compressed, and always has what names its code. */
	static const char *const merging[] = { "merge", "compress", "injectonly", NULL };

	if (g_strv_contains(absent, option))
		return error_new(ERROR_USAGE,
				 "this version has no -%s; `xperf -help` lists what it has",
				 option);
	if (g_str_equal(option, "loggers") || g_str_equal(option, "providers"))
		return error_new(ERROR_USAGE, "-%s goes on a command line of its own", option);
	if (g_str_equal(option, "start")) {
		add_clause(plan, CLAUSE_START, words_take_value(words));
	} else if (g_str_equal(option, "update")) {
		add_clause(plan, CLAUSE_UPDATE, words_take_value(words));
	} else if (g_str_equal(option, "flush")) {
		add_clause(plan, CLAUSE_FLUSH, words_take_value(words));
	} else if (g_str_equal(option, "capturestate")) {
		return read_capture(plan, words);
	} else if (g_str_equal(option, "buffering")) {
		current_clause(plan)->options.ring_bytes =
			1; /* the buffers' counts give its size */
	} else if (g_str_equal(option, "stop")) {
		add_stop(plan, words_take_value(words));
		for (const char *logger; (logger = words_take_value(words));)
			add_stop(plan, logger);
	} else if (g_strv_contains(merging, option)) {
		for (const char *path; (path = words_take_value(words));)
			g_ptr_array_add(plan->merged, (void *)path);
		if (g_str_equal(option, "merge") && plan->merged->len < 2)
			return error_new(ERROR_USAGE,
					 "-merge takes one trace or more, and then the output");
	} else if (g_str_equal(option, "stopall")) {
		plan->stops_all = true;
	} else if (g_str_equal(option, "profint")) {
		plan->shows_interval = true;
	} else if (g_str_equal(option, "setprofint")) {
		return read_interval(plan, words);
	} else {
		return read_option_with_value(plan, words, option);
	}
	return NULL;
}

struct error *options_complete_as_xperf(struct recording_options *options, int64_t interval_ns)
{
	struct buffer_counts buffers = options->buffers;

	if (options->ring_bytes) {
		buffers.most =
			buffers.most ?: buffers.fewest; /* which is what sizes xperf's ring */
		buffers = buffer_counts_complete(buffers);
		/* Scripts give these with -Buffering all the same. */
		if (options->file_mode || options->most_file_bytes)
			console_warn(
				"-Buffering writes no file as it goes, so -FileMode and -MaxFile do nothing");
		options->file_mode = MODE_SEQUENTIAL;
		options->most_file_bytes = 0;
	}
	recording_options_count_buffers(options, buffers);
	options->interval_ns = interval_ns ?: registry_read_interval() ?: DEFAULT_INTERVAL_NS;
	return recording_options_check(options);
}

static struct error *complete_start(const struct plan *plan, struct recording_options *options)
{
	options->is_path_default = !options->path;
	if (!options->path)
		options->path =
			g_strdup(text_equal_nocase(options->name, DEFAULT_SESSION) ? "kernel.etl"
										   : "user.etl");
	return options_complete_as_xperf(options, plan->interval_ns);
}

static struct error *complete_plan(struct plan *plan)
{
	g_autoptr(GPtrArray) notes = NULL;

	if (plan->stops_all)
		TRY(registry_list(&notes));
	for (unsigned i = 0; notes && i < notes->len; i++)
		add_stop(plan, message_get(notes->pdata[i], STATUS_NAME));
	if (plan->destination && !plan->stops->len)
		add_stop(plan, NULL);
	if (plan->start_count && plan->stops->len)
		return error_new(ERROR_USAGE,
				 "one command line cannot both start and stop; use two");
	if (plan->merged->len == 1)
		return error_new(ERROR_USAGE, "unexpected '%.80s'; `xperf -help` gives the usage",
				 (char *)plan->merged->pdata[0]);
	for (unsigned i = 0; i < plan->clauses->len; i++) {
		struct clause *clause = plan->clauses->pdata[i];

		if (clause->kind == CLAUSE_START)
			TRY(error_wrap(complete_start(plan, &clause->options), "%s",
				       logger_name(clause->options.name)));
	}
	return NULL;
}

struct error *plan_read(struct words *words, const char *first_option, struct plan **out)
{
	AUTO(plan) *plan = g_new(struct plan, 1);
	const char *option = first_option;

	*plan = (struct plan){ g_ptr_array_new_with_free_func(free_clause), g_ptr_array_new(),
			       g_ptr_array_new_null_terminated(1, g_free, true),
			       g_ptr_array_new_null_terminated(1, NULL, true) };
	TRY(read_option(plan, words, option));
	while (*words->next) {
		TRY(words_take_option(words, &option));
		TRY(read_option(plan, words, option));
	}
	TRY(complete_plan(plan));
	*out = take(plan);
	return NULL;
}
