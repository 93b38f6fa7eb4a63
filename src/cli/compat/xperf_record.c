/* One command line can hold several clauses. It is read whole before any of them is carried out. */
#include "base/text.h"
#include "cli/compat/xperf.h"
#include "cli/compat/xperf_lists.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "control/client.h"
#include "control/registry.h"
#include "record/launch.h"

#define PROFILE_TICK_NS 100

#define TUNING_OPTIONS                                                                             \
	"buffersize", "minbuffers", "maxbuffers", "maxfile", "filemode", "flushtimer", "clocktype"
#define ABSENT_OPTIONS                                                                             \
	"merge", "update", "flush", "buffering", "realtime", "capturestate", "profint", "heap",    \
		"critsec", "pids", "pidnewprocess", "boottrace"

const char *const xperf_record_options[] = {
	"start", "on", "stackwalk", "f",	 "setprofint",	 "stop",	 "stopall", "d",
	"m",	 "mf", "loggers",   "providers", TUNING_OPTIONS, ABSENT_OPTIONS, NULL,
};

struct plan {
	GPtrArray *starts; /* of struct recording_options */
	GPtrArray *marks;
	GPtrArray *stops;
	GPtrArray *ignored;
	int64_t interval_ns; /* 0 unless it was given */
	const char *destination;
	bool stops_all;
};

static void free_start(void *options)
{
	recording_options_clear(options);
	g_free(options);
}

static struct recording_options *add_start(struct plan *plan, const char *logger)
{
	struct recording_options *options = g_new0(struct recording_options, 1);

	options->name = g_strdup(session_name(logger));
	options->path = g_strdup(text_equal_nocase(options->name, DEFAULT_SESSION) ? "kernel.etl"
										   : "user.etl");
	options->is_path_default = true;
	g_ptr_array_add(plan->starts, options);
	return options;
}

static struct error *read_stackwalk(struct flag_set *flags, const char *list)
{
	g_autofree char *text = NULL;

	if (*list != '@')
		return flag_set_add_stacks(flags, list);
	TRY(words_read_list(list + 1, &text));
	return error_wrap(flag_set_add_stacks(flags, text), "%s", list + 1);
}

/* These bind to the -start before them, or else to the kernel logger. */
static struct error *read_session_option(struct plan *plan, const char *option, const char *value)
{
	struct recording_options *options = plan->starts->len
						    ? plan->starts->pdata[plan->starts->len - 1]
						    : add_start(plan, NULL);

	if (g_str_equal(option, "on"))
		return flag_set_add_events(&options->flags, value);
	if (g_str_equal(option, "stackwalk"))
		return read_stackwalk(&options->flags, value);
	g_free(options->path);
	options->path = g_strdup(value);
	options->is_path_default = false;
	return NULL;
}

static struct error *read_interval(struct plan *plan, const char *value)
{
	guint64 ticks;

	if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT32, &ticks, NULL))
		return error_new(ERROR_USAGE, "-SetProfInt takes a number of 100 ns, not '%.80s'",
				 value);
	plan->interval_ns = (int64_t)ticks * PROFILE_TICK_NS;
	return NULL;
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
	static const char *const tuning[] = { TUNING_OPTIONS, NULL };
	const char *value;

	TRY(words_need_value(words, option, &value));
	if (g_strv_contains(tuning, option))
		g_ptr_array_add(plan->ignored, (void *)option);
	else if (g_str_equal(option, "m") || g_str_equal(option, "mf"))
		g_ptr_array_add(plan->marks, (void *)value);
	else if (g_str_equal(option, "d"))
		plan->destination = value;
	else if (g_str_equal(option, "setprofint"))
		return read_interval(plan, value);
	else
		return read_session_option(plan, option, value);
	return NULL;
}

static struct error *read_option(struct plan *plan, struct words *words, const char *option)
{
	static const char *const absent[] = { ABSENT_OPTIONS, NULL };

	if (g_strv_contains(absent, option))
		return error_new(ERROR_USAGE,
				 "this version has no -%s; `xperf -help` lists what it has",
				 option);
	if (g_str_equal(option, "start")) {
		add_start(plan, words_take_value(words));
	} else if (g_str_equal(option, "stop")) {
		add_stop(plan, words_take_value(words));
		for (const char *logger; (logger = words_take_value(words));)
			add_stop(plan, logger);
	} else if (g_str_equal(option, "stopall")) {
		plan->stops_all = true;
	} else if (g_str_equal(option, "loggers") || g_str_equal(option, "providers")) {
		return error_new(ERROR_USAGE, "-%s goes on a command line of its own", option);
	} else {
		return read_option_with_value(plan, words, option);
	}
	return NULL;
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
	if (plan->destination && plan->stops->len > 1)
		return recording_cannot_merge();
	if (!plan->starts->len && (plan->interval_ns || plan->ignored->len))
		return error_new(ERROR_USAGE,
				 "a session's settings go on the command line with its -on");
	for (unsigned i = 0; i < plan->starts->len; i++) {
		struct recording_options *options = plan->starts->pdata[i];

		options->interval_ns = plan->interval_ns ?: DEFAULT_INTERVAL_NS;
		TRY(error_wrap(recording_check(options), "%s", logger_name(options->name)));
	}
	return NULL;
}

static void undo_starts(const struct plan *plan, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		const struct recording_options *options = plan->starts->pdata[i];
		AUTO(message) *status = NULL;

		error_free(control_stop(options->name, &status));
		if (status && options->is_path_default)
			unlink(message_get(status, STATUS_PATH));
	}
}

static struct error *start_all(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->starts->len; i++) {
		const struct recording_options *options = plan->starts->pdata[i];
		AUTO(message) *status = NULL;
		struct error *error = launch_detached(options, &status);

		if (error) {
			undo_starts(plan, i);
			return error_wrap(error, "%s", logger_name(options->name));
		}
	}
	for (unsigned i = 0; i < plan->starts->len; i++)
		recording_note_left_out(plan->starts->pdata[i]);
	for (unsigned i = 0; i < plan->ignored->len; i++)
		console_say("warning: -%s has no effect in this version",
			    (char *)plan->ignored->pdata[i]);
	return NULL;
}

/* One that fails does not keep the others running. */
static struct error *stop_all(const struct plan *plan)
{
	struct error *last_error = NULL;

	for (unsigned i = 0; i < plan->stops->len; i++) {
		const char *name = plan->stops->pdata[i];
		g_autofree char *path = NULL;
		struct error *error = recording_stop(name, plan->destination, &path);

		if (error) {
			console_fail(last_error);
			last_error = error_wrap(error, "%s", logger_name(name));
		} else {
			printf("%s%s\n", plan->destination ? "Merged Etl: " : "", path);
		}
	}
	return last_error;
}

static struct error *run_plan(struct words *words, const char *first_option)
{
	g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func(free_start);
	g_autoptr(GPtrArray) marks = g_ptr_array_new();
	g_autoptr(GPtrArray) stops = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) ignored = g_ptr_array_new();
	struct plan plan = { starts, marks, stops, ignored };
	const char *option = first_option;

	TRY(read_option(&plan, words, option));
	while (*words->next) {
		TRY(words_take_option(words, &option));
		TRY(read_option(&plan, words, option));
	}
	TRY(complete_plan(&plan));
	if (starts->len && stops->len)
		return error_new(ERROR_USAGE,
				 "one command line cannot both start and stop; use two");
	TRY(start_all(&plan));
	for (unsigned i = 0; i < marks->len; i++)
		TRY(control_mark(marks->pdata[i]));
	return stop_all(&plan);
}

struct error *xperf_record(struct words *words)
{
	const char *option;

	TRY(words_take_option(words, &option));
	if (g_str_equal(option, "loggers"))
		return xperf_list_loggers(words->next);
	if (g_str_equal(option, "providers"))
		return xperf_list_providers(words->next);
	return run_plan(words, option);
}
