#include "cli/recording_arguments.h"

#define RING_FOR_TRIGGERS (64 * BYTES_PER_MB)
#define DEFAULT_SAVE_AFTER_NS NS_PER_S
#define DEFAULT_SAVE_SPACING_NS (10 * NS_PER_S)
#define DEFAULT_CPU_WINDOW_NS NS_PER_S
#define SHORTEST_CPU_WINDOW_NS (100 * NS_PER_MS)
#define SHORTEST_STALL_LIMIT_NS (100 * NS_PER_US)

enum {
	DEFAULT_MOST_SAVES = 10,
	MOST_SAVES = 10000,
};

/* clang-format off */
const struct option_spec changeable_specs[] = {
	{ "events", 'e', true, "LIST", "flags, groups and providers, joined by + (default: " DEFAULT_EVENTS ")" },
	{ "stacks", 0, true, "LIST", "the events that get stacks, or none (default: " DEFAULT_STACKS ")" },
	{ "interval", 0, false, "TIME", "between samples, from 100us to 1s (default: 1ms)" },
	{ "output", 'o', false, "FILE", "the trace to write (default: " DEFAULT_FILE ")" },
	{ "ring", 0, false, "SIZE", "keep only the latest SIZE, such as 16M, in memory until save or stop" },
	{ "max-file", 0, false, "SIZE", "the file's limit; the file mode says what happens there" },
	{ "flush-every", 0, false, "TIME", "how often the file catches up (default: 500ms)" },
	{ "buffer-size", 0, false, "SIZE", "of the kernel's buffers in all (default: 8M a CPU, from 32M to 256M)" },
	{ 0 },
};

const struct option_spec starting_specs[] = {
	{ "all", 'a', false, NULL, "record the whole system (the default, unless there is a COMMAND)" },
	{ "pid", 'p', true, "PID", "record a process and all that it starts from now on" },
	{ "cgroup", 0, false, "PATH", "record a cgroup and those below it" },
	{ "duration", 0, false, "TIME", "stop after this long, and end the COMMAND" },
	{ "paused", 0, false, NULL, "start with events off, until `xlens resume` or xlens_resume()" },
	{ "file-mode", 0, false, "MODE", "sequential (the default), circular, newfile or append" },
	{ "save-on-stall", 0, true, "THREAD:TIME", "save the ring when the thread is off the CPU for longer" },
	{ "save-on-mark", 0, true, "TEXT", "save it at a mark that has TEXT in it" },
	{ "save-on-event", 0, true, "[PROVIDER:]EVENT", "save it at a provider's event" },
	{ "save-on-region", 0, true, "[PROVIDER:]REGION:TIME", "save it when a region has lasted longer" },
	{ "save-on-cpu", 0, false, "PERCENT[:TIME]", "save it when all CPUs together are busier, over TIME (1s)" },
	{ "save-after", 0, false, "TIME", "how much a trigger's save keeps after it (default: 1s)" },
	{ "save-spacing", 0, false, "TIME", "the least time between triggers that save (default: 10s)" },
	{ "max-saves", 0, false, "N", "the most saves by triggers (default: 10)" },
	{ "check-stacks", 0, false, NULL, "walk each remembered stack afresh too, and count those that differ" },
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

static struct error *read_size(const struct arguments *arguments, const char *name,
			       uint64_t *out_bytes)
{
	const char *text = arguments_value(arguments, name);

	return text ? error_wrap(size_parse(text, out_bytes), "--%s", name) : NULL;
}

static struct error *parse_time_within(const char *text, int64_t least_ns, int64_t *out_ns)
{
	g_autofree char *least = time_format(least_ns);

	TRY(time_parse(text, 0, out_ns));
	if (*out_ns < least_ns || *out_ns > LONGEST_DURATION_NS)
		return error_new(ERROR_USAGE, "the time must be from %s to 30 days", least);
	return NULL;
}

/* A thread's name can have colons of its own, as a kernel worker's has. */
static struct error *parse_stall(const char *text, struct stall_limit *stall)
{
	const char *colon = strrchr(text, ':');

	if (!colon || colon == text)
		return error_new(ERROR_USAGE, "'%.80s' is not THREAD:TIME; write ui:100ms", text);
	g_strlcpy(stall->thread, text, MIN((size_t)(colon - text) + 1, sizeof(stall->thread)));
	return parse_time_within(colon + 1, SHORTEST_STALL_LIMIT_NS, &stall->limit_ns);
}

static struct error *parse_cpu_level(const char *text, struct trigger_options *triggers)
{
	char *end;

	triggers->cpu_percent = g_ascii_strtod(text, &end);
	triggers->cpu_window_ns = DEFAULT_CPU_WINDOW_NS;
	end += strspn(end, " %");
	if (!(triggers->cpu_percent > 0 && triggers->cpu_percent < 100) || (*end && *end != ':'))
		return error_new(
			ERROR_USAGE,
			"'%.80s' is not a share of all CPUs, over 0 and under 100; write 80%% or 80%%:5s",
			text);
	return *end ? parse_time_within(end + 1, SHORTEST_CPU_WINDOW_NS, &triggers->cpu_window_ns)
		    : NULL;
}

static struct error *parse_event_trigger(const char *text, bool is_region,
					 struct event_trigger *trigger)
{
	const char *end = is_region ? strrchr(text, ':') : text + strlen(text);

	if (!end || end == text)
		return error_new(ERROR_USAGE, "'%.80s' is not %s", text,
				 is_region ? "REGION:TIME; write Frame:50ms" : "an event's name");
	if (end - text >= MARK_PATTERN_BYTES)
		return error_new(ERROR_USAGE, "a name has at most %d bytes",
				 MARK_PATTERN_BYTES - 1);
	g_strlcpy(trigger->name, text, (size_t)(end - text) + 1);
	return is_region ? parse_time_within(end + 1, NS_PER_US, &trigger->limit_ns) : NULL;
}

static struct error *read_event_triggers(const struct arguments *arguments, const char *option,
					 bool is_region, struct trigger_options *triggers)
{
	char *const *texts = arguments_all(arguments, option);

	for (unsigned i = 0; texts && texts[i]; i++) {
		if (i == MOST_TRIGGERS)
			return error_new(ERROR_USAGE, "the limit is %d triggers of one kind",
					 MOST_TRIGGERS);
		TRY(error_wrap(parse_event_trigger(texts[i], is_region,
						   &triggers->events[triggers->event_count++]),
			       "--%s", option));
	}
	return NULL;
}

static struct error *read_conditions(const struct arguments *arguments,
				     struct trigger_options *triggers)
{
	char *const *stalls = arguments_all(arguments, "save-on-stall") ?: (char *[]){ NULL };
	char *const *marks = arguments_all(arguments, "save-on-mark") ?: (char *[]){ NULL };
	const char *level = arguments_value(arguments, "save-on-cpu");

	if (g_strv_length((char **)stalls) > MOST_TRIGGERS ||
	    g_strv_length((char **)marks) > MOST_TRIGGERS)
		return error_new(ERROR_USAGE, "the limit is %d triggers of one kind",
				 MOST_TRIGGERS);
	for (; *stalls; stalls++)
		TRY(error_wrap(parse_stall(*stalls, &triggers->stalls[triggers->stall_count++]),
			       "--save-on-stall"));
	for (; *marks; marks++)
		if (g_strlcpy(triggers->marks[triggers->mark_count++], *marks,
			      MARK_PATTERN_BYTES) >= MARK_PATTERN_BYTES)
			return error_new(ERROR_USAGE, "--save-on-mark takes at most %d bytes",
					 MARK_PATTERN_BYTES - 1);
	return level ? error_wrap(parse_cpu_level(level, triggers), "--save-on-cpu") : NULL;
}

static struct error *read_triggers(const struct arguments *arguments,
				   struct trigger_options *triggers)
{
	const char *after = arguments_value(arguments, "save-after");
	const char *spacing = arguments_value(arguments, "save-spacing");
	const char *most = arguments_value(arguments, "max-saves");
	guint64 most_saves = DEFAULT_MOST_SAVES;

	TRY(read_conditions(arguments, triggers));
	TRY(read_event_triggers(arguments, "save-on-event", false, triggers));
	TRY(read_event_triggers(arguments, "save-on-region", true, triggers));
	if ((after || spacing || most) && !has_triggers(triggers))
		return error_new(
			ERROR_USAGE,
			"--save-after, --save-spacing and --max-saves need a trigger, such as --save-on-stall");
	triggers->after_ns = DEFAULT_SAVE_AFTER_NS;
	triggers->spacing_ns = DEFAULT_SAVE_SPACING_NS;
	if (after)
		TRY(error_wrap(parse_time_within(after, 0, &triggers->after_ns), "--save-after"));
	if (spacing)
		TRY(error_wrap(parse_time_within(spacing, 0, &triggers->spacing_ns),
			       "--save-spacing"));
	if (most && !g_ascii_string_to_unsigned(most, 10, 1, MOST_SAVES, &most_saves, NULL))
		return error_new(ERROR_USAGE, "--max-saves takes 1 to %d, not '%.80s'", MOST_SAVES,
				 most);
	triggers->most_saves = (unsigned)most_saves;
	return NULL;
}

struct error *recording_read_changeable(const struct arguments *arguments,
					struct recording_options *options)
{
	options->path = g_strdup(arguments_value(arguments, "output"));
	TRY(read_time(arguments, "interval", &options->interval_ns));
	TRY(read_time(arguments, "flush-every", &options->flush_ns));
	TRY(read_size(arguments, "ring", &options->ring_bytes));
	TRY(read_size(arguments, "max-file", &options->most_file_bytes));
	return read_size(arguments, "buffer-size", &options->buffer_bytes);
}

struct error *recording_read_options(const struct arguments *arguments, const char *default_path,
				     struct recording_options *options)
{
	TRY(read_flags(arguments, &options->flags));
	TRY(recording_read_changeable(arguments, options));
	TRY(read_time(arguments, "duration", &options->duration_ns));
	TRY(read_scope(arguments, &options->scope));
	TRY(file_mode_parse(arguments_value(arguments, "file-mode") ?: "sequential",
			    &options->file_mode));
	TRY(read_triggers(arguments, &options->triggers));
	options->is_path_default = !options->path;
	options->path = options->path ?: g_strdup(default_path);
	options->are_flags_default =
		!arguments_all(arguments, "events") && !arguments_all(arguments, "stacks");
	options->interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_NS;
	options->is_paused = arguments_all(arguments, "paused");
	options->checks_stacks = arguments_all(arguments, "check-stacks");
	if (has_triggers(&options->triggers) && !options->ring_bytes)
		options->ring_bytes = RING_FOR_TRIGGERS;
	TRY(recording_options_check(options));
	if (!arguments_all(arguments, "stacks"))
		options->idle_stacks = 0;
	return NULL;
}
