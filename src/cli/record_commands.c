/* The commands that begin a recording. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "control/registry.h"
#include "record/launch.h"

#define DEFAULT_FILE "trace.xlens"

/* clang-format off */
static const struct option_spec recording_specs[] = {
	{ "events", 'e', true, "LIST", "flags and groups, joined by + (default: " DEFAULT_EVENTS ")" },
	{ "stacks", 0, true, "LIST", "the events that get stacks, or none (default: " DEFAULT_STACKS ")" },
	{ "check-stacks", 0, false, NULL, "walk each remembered stack afresh too, and count those that differ" },
	{ "all", 'a', false, NULL, "record the whole system (the default, unless there is a COMMAND)" },
	{ "pid", 'p', true, "PID", "record a process and all that it starts from now on" },
	{ "cgroup", 0, false, "PATH", "record a cgroup and those below it" },
	{ "interval", 0, false, "TIME", "between samples, from 100us to 1s (default: 1ms)" },
	{ "duration", 0, false, "TIME", "stop after this long, and end the COMMAND" },
	{ "output", 'o', false, "FILE", "the trace to write (default: " DEFAULT_FILE ")" },
	{ 0 },
};
/* clang-format on */

static struct error *read_flags(const struct arguments *arguments, struct flag_set *flags)
{
	char *const *events =
		arguments_all(arguments, "events") ?: (char *[]){ DEFAULT_EVENTS, NULL };
	char *const *stacks =
		arguments_all(arguments, "stacks") ?: (char *[]){ DEFAULT_STACKS, NULL };

	for (; *events; events++)
		TRY(flag_set_add_events(flags, *events));
	for (; *stacks; stacks++)
		TRY(flag_set_add_stacks(flags, *stacks));
	return NULL;
}

static struct error *read_scope(const struct arguments *arguments, struct scope *scope)
{
	char *const *pids = arguments_all(arguments, "pid");
	const char *cgroup = arguments_value(arguments, "cgroup");
	int chosen = !!arguments_all(arguments, "all") + !!pids + !!cgroup;

	if (chosen > 1)
		return error_new(ERROR_USAGE, "-a, -p and --cgroup exclude each other; give one");
	scope->is_command = arguments->command && !chosen;
	for (; pids && *pids; pids++)
		TRY(scope_add_pids(scope, *pids));
	return cgroup ? scope_set_cgroup(scope, cgroup) : NULL;
}

static struct error *read_time(const struct arguments *arguments, const char *name, int64_t *out_ns)
{
	const char *text = arguments_value(arguments, name);

	if (!text)
		return NULL;
	TRY(error_wrap(time_parse(text, 0, out_ns), "--%s", name));
	if (!*out_ns || *out_ns > LONGEST_DURATION_NS)
		return error_new(ERROR_USAGE, "--%s must be more than zero, and at most 30 days",
				 name);
	return NULL;
}

static struct error *read_options(const struct arguments *arguments, const char *default_path,
				  struct recording_options *options)
{
	options->path = g_strdup(arguments_value(arguments, "output") ?: default_path);
	options->is_path_default = !arguments_value(arguments, "output");
	options->are_flags_default =
		!arguments_all(arguments, "events") && !arguments_all(arguments, "stacks");
	options->interval_ns = DEFAULT_INTERVAL_NS;
	TRY(read_flags(arguments, &options->flags));
	TRY(read_time(arguments, "interval", &options->interval_ns));
	TRY(read_time(arguments, "duration", &options->duration_ns));
	TRY(read_scope(arguments, &options->scope));
	options->checks_stacks = arguments_all(arguments, "check-stacks");
	TRY(recording_check(options));
	if (!arguments_all(arguments, "stacks"))
		options->idle_stacks = 0;
	return NULL;
}

static void announce_start(const struct recording_options *options, bool has_command)
{
	recording_note_left_out(options);
	if (!has_command)
		console_say("recording; Ctrl-C stops");
}

static void announce_end(const struct message *status)
{
	const char *path = message_get(status, STATUS_PATH);

	if (*message_get(status, STATUS_ERROR))
		console_say("error: %s; what was recorded until then is in %s",
			    message_get(status, STATUS_ERROR), path);
	else
		recording_summarise(status, path);
}

static void announce_ending_command(void)
{
	console_say("the recording is over, so the command is sent SIGTERM");
}

static struct error *run_record(const struct arguments *arguments, int *exit_status)
{
	static const struct foreground_observer observer = { announce_start, announce_end,
							     announce_ending_command };
	AUTO_OPTIONS options = { .name = g_strdup_printf("record-%d", getpid()) };

	TRY(read_options(arguments, DEFAULT_FILE, &options));
	return launch_foreground(&options, arguments->command, &observer, exit_status);
}

static struct error *run_start(const struct arguments *arguments, int *exit_status)
{
	const char *name = arguments_word(arguments, 0);
	g_autofree char *default_path =
		name ? g_strdelimit(g_strconcat(name, ".xlens", NULL), "/", '_')
		     : g_strdup(DEFAULT_FILE);
	AUTO_OPTIONS options = { .name = g_strdup(name ?: DEFAULT_SESSION) };
	AUTO(message) *status = NULL;

	if (arguments->has_separator || arguments->words->len > 1)
		return error_new(
			ERROR_USAGE,
			"start takes one name, and runs no command; for that, use xlens record -- COMMAND");
	TRY(read_options(arguments, default_path, &options));
	TRY(launch_detached(&options, &status));
	recording_note_left_out(&options);
	console_say("session '%s' is recording to %s", options.name,
		    message_get(status, STATUS_PATH));
	return NULL;
}

static struct error *run_providers(const struct arguments *arguments, int *exit_status)
{
	puts("Flags, for --events:");
	recording_list_flags(stdout, kernel_flags);
	puts("\nGroups, for --events:");
	recording_list_groups(stdout);
	puts("\nStackwalk flags, for --stacks:");
	recording_list_flags(stdout, stackwalk_flags);
	return NULL;
}

const struct command_spec record_command = {
	.name = "record",
	.usage = "[OPTIONS] [-- COMMAND ...]",
	.summary = "record a command and all that it starts, or else the whole system",
	.options = { recording_specs },
	.takes_command = true,
	.run = run_record,
};

const struct command_spec start_command = {
	.name = "start",
	.usage = "[NAME] [OPTIONS]",
	.summary = "start a session that records until it is stopped",
	.options = { recording_specs },
	.most_words = ANY_NUMBER,
	.run = run_start,
};

const struct command_spec providers_command = {
	.name = "providers",
	.usage = "",
	.summary = "list what can be recorded",
	.run = run_providers,
};
