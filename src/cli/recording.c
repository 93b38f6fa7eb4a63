#include "cli/recording.h"

#include "cli/console.h"
#include "control/client.h"
#include "record/output.h"

struct error *recording_check(struct recording_options *options)
{
	struct flag_set *flags = &options->flags;

	options->idle_stacks = flag_set_settle(flags);

	if (!flags->events && flags->left_out)
		return error_new(
			ERROR_USAGE,
			"this version records none of %s; `xlens providers` lists what it does",
			flags->left_out);
	if (!flags->events)
		return error_new(ERROR_USAGE, "no flag is named; `xlens providers` lists them");
	if (options->interval_ns < SHORTEST_INTERVAL_NS ||
	    options->interval_ns > LONGEST_INTERVAL_NS)
		return error_new(
			ERROR_USAGE,
			"the sampling interval must be from 100us to 1s (-SetProfInt 1000 to 10000000)");
	if (!*options->path || g_str_equal(options->path, "-"))
		return error_new(ERROR_USAGE, "a trace needs a file; give its name");
	return NULL;
}

void recording_note_left_out(const struct recording_options *options)
{
	if (options->flags.left_out && !options->are_flags_default)
		console_say("left out, as this version does not record them: %s",
			    options->flags.left_out);
	unsigned idle = options->idle_stacks;

	for (const struct flag *flag = stackwalk_flags; flag->bit; idle &= ~flag->bit, flag++) {
		g_autofree char *event =
			flags_format(kernel_flags, flag->event & -flag->event); /* the first */

		if (idle & flag->bit)
			console_say("warning: no %s stacks, as the flag %s is not on", flag->name,
				    event);
	}
}

void recording_summarise(const struct message *status, const char *path)
{
	g_autofree char *elapsed = time_format(message_get_number(status, STATUS_ELAPSED));

	console_say("wrote %s: %s, %s events, %s lost, %.0f KB", path, elapsed,
		    message_get(status, STATUS_EVENTS), message_get(status, STATUS_LOST),
		    (double)message_get_number(status, STATUS_BYTES) / 1024);
}

struct error *recording_stop(const char *name, const char *destination, char **path)
{
	AUTO(message) *status = NULL;

	TRY(control_stop(name, &status));
	g_autofree char *recorded =
		output_locate(message_get(status, STATUS_PATH),
			      (uint64_t)message_get_number(status, STATUS_INODE));

	if (!recorded)
		return error_new(ERROR_FAILED,
				 "session '%s' has ended, and its trace is no longer at %s", name,
				 message_get(status, STATUS_PATH));
	struct error *unmoved = destination ? output_move(recorded, destination) : NULL;

	*path = g_strdup(destination && !unmoved ? destination : recorded);
	if (unmoved)
		return error_advise(unmoved, "the recording is kept at %s", recorded);
	if (*message_get(status, STATUS_ERROR))
		return error_new(
			ERROR_FAILED,
			"session '%s' ended early (%s); what it recorded until then is in %s", name,
			message_get(status, STATUS_ERROR), *path);
	recording_summarise(status, *path);
	return NULL;
}

struct error *recording_cannot_merge(void)
{
	return error_new(
		ERROR_USAGE,
		"this version cannot merge sessions, so none was stopped; stop each into its own file");
}

struct error *recording_list_sessions(GPtrArray **statuses)
{
	TRY(control_list(statuses));
	for (unsigned i = (*statuses)->len; i-- > 0;) {
		const struct message *status = (*statuses)->pdata[i];
		const char *failure = message_get(status, STATUS_ERROR);

		if (!*failure && !message_get_number(status, STATUS_HAS_ENDED))
			continue;
		console_say(
			"session '%s' is not recording (%s); its trace is %s, and `stop` clears it",
			message_get(status, STATUS_NAME), *failure ? failure : "it has ended",
			message_get(status, STATUS_PATH));
		g_ptr_array_remove_index(*statuses, i);
	}
	return NULL;
}

void recording_list_flags(FILE *out, const struct flag *table)
{
	for (const struct flag *flag = table; flag->name; flag++)
		if (flag->bit)
			fprintf(out, "  %-*s : %s\n", table == stackwalk_flags ? 20 : 15,
				flag->name, flag->description);
}

void recording_list_groups(FILE *out)
{
	for (const struct flag_group *group = flag_groups; group->name; group++) {
		struct flag_set members = { 0 };

		error_free(flag_set_add_events(&members, group->members));
		g_autofree char *recorded = flags_format(kernel_flags, members.events);
		g_autofree char *left_out = members.left_out;

		fprintf(out, "  %-15s : %s", group->name, recorded);
		if (left_out)
			fprintf(out, " (left out: %s)", left_out);
		fputc('\n', out);
	}
}
