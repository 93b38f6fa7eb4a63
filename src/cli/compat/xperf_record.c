/* Carries out the command lines that control sessions. */
#include <errno.h>

#include "cli/compat/xperf.h"
#include "cli/compat/xperf_lists.h"
#include "cli/compat/xperf_plan.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "cli/symbol_options.h"
#include "control/client.h"
#include "control/registry.h"
#include "record/session/launch.h"
#include "record/storage/rewriting.h"

static void undo_starts(const struct plan *plan, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		const struct clause *clause = plan->clauses->pdata[i];
		AUTO(message) *status = NULL;

		if (clause->kind == CLAUSE_START)
			error_free(control_stop(clause->options.name, NULL, &status));
		if (status && clause->options.is_path_default &&
		    clause->options.file_mode != MODE_APPEND)
			unlink(message_get(status, STATUS_PATH));
	}
}

static struct error *start(const struct recording_options *options)
{
	AUTO(message) *status = NULL;

	TRY(launch_detached(options, &status));
	recording_note_start(options, status);
	return NULL;
}

static struct error *update(const struct plan *plan, struct clause *clause)
{
	const struct flag_set *flags = &clause->options.flags;
	g_autofree char *events = clause->has_events ? flag_set_format_events(flags) : NULL;
	g_autofree char *stacks =
		clause->has_stacks ? flags_format(stackwalk_flags, flags->stacks) : NULL;

	if (events && !*events)
		return error_new(ERROR_USAGE, "this version records none of %s",
				 flags->left_out ?: "those flags");
	clause->options.interval_ns = plan->interval_ns;
	clause->options.ring_bytes = 0;
	return recording_update(clause->options.name, &clause->options, events,
				stacks && !*stacks ? "none" : stacks);
}

/* A ring is written to the file that is named, or to its own; a file catches up, or is copied. */
static struct error *flush(const struct recording_options *options)
{
	AUTO(message) *request = control_request("flush");
	AUTO(message) *status = NULL;
	g_autofree char *path = NULL;

	TRY(control_ask(options->name, request, &status));
	if (!options->path && !g_str_equal(message_get(status, STATUS_MODE), MODE_RING))
		return NULL;
	TRY(recording_save(options->name, options->path ?: message_get(status, STATUS_PATH),
			   &path));
	puts(path);
	return NULL;
}

static struct error *run_clause(const struct plan *plan, struct clause *clause)
{
	switch (clause->kind) {
	case CLAUSE_START:
		return start(&clause->options);
	case CLAUSE_UPDATE:
		return update(plan, clause);
	case CLAUSE_FLUSH:
		return flush(&clause->options);
	default:
		return recording_capture_state(clause->options.name,
					       clause->options.flags.providers);
	}
}

static struct error *run_clauses(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->clauses->len; i++) {
		struct clause *clause = plan->clauses->pdata[i];
		struct error *error = run_clause(plan, clause);

		if (error) {
			undo_starts(plan, i);
			return error_wrap(error, "%s", logger_name(clause->options.name));
		}
	}
	return NULL;
}

/* By itself, -SetProfInt is for the sessions that run and for those that xperf starts later. */
static struct error *set_interval(int64_t interval_ns)
{
	AUTO(message) *request = control_request("update");

	message_set_number(request, STATUS_INTERVAL, interval_ns);
	AUTO(error) *error = control_ask_all(request);

	if (error && error->kind != ERROR_NOT_FOUND)
		return take(error);
	return registry_write_interval(interval_ns == DEFAULT_INTERVAL_NS ? 0 : interval_ns);
}

static void show_interval(void)
{
	int64_t interval_ns = registry_read_interval() ?: DEFAULT_INTERVAL_NS;

	printf("Current Profile Interval = %d [%.4fms]\n", (int)(interval_ns / PROFILE_TICK_NS),
	       (double)interval_ns / NS_PER_MS);
}

/* One that fails does not keep the others running. */
static struct error *stop_all(const struct plan *plan)
{
	struct error *last_error = NULL;

	if (plan->destination && plan->stops->len > 1) {
		TRY(recording_stop_and_merge((const char *const *)plan->stops->pdata,
					     plan->destination));
		printf("Merged Etl: %s\n", plan->destination);
		return NULL;
	}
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

static struct error *merge(GPtrArray *paths)
{
	const char *output = g_ptr_array_steal_index(paths, paths->len - 1);
	AUTO(symbol_search) *symbols = NULL;

	TRY(symbol_options_read(NULL, &symbols));
	TRY(rewriting_check_output((const char *const *)paths->pdata, output));
	/* The last word is the output even if it was forgotten, as in `-merge *.etl`. */
	g_autofree char *older = g_strconcat(output, ".old", NULL);

	if (g_file_test(output, G_FILE_TEST_IS_REGULAR) &&
	    (unlink(older) == 0 || errno == ENOENT) && link(output, older) == 0)
		console_say("%s was there already, and is kept as %s", output, older);
	TRY(rewriting_merge((const char *const *)paths->pdata, output, symbols, console_warn));
	printf("Merged Etl: %s\n", output);
	return NULL;
}

static struct error *run_plan(struct words *words, const char *first_option)
{
	AUTO(plan) *plan = NULL;

	TRY(plan_read(words, first_option, &plan));
	if (plan->interval_ns && !plan->clauses->len)
		TRY(set_interval(plan->interval_ns));
	if (plan->shows_interval)
		show_interval();
	TRY(run_clauses(plan));
	for (unsigned i = 0; i < plan->marks->len; i++)
		TRY(control_mark(plan->marks->pdata[i]));
	TRY(stop_all(plan));
	return plan->merged->len ? merge(plan->merged) : NULL;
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
