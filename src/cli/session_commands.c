/* The commands that act on running sessions. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "control/client.h"
#include "control/registry.h"
#include "report/formats/sheet.h"

static const struct option_spec stop_specs[] = {
	{ "output", 'o', false, "FILE", "move the trace here" },
	{ 0 },
};

static const struct option_spec sessions_specs[] = {
	{ "format", 0, false, "FORMAT", "text, csv or json" },
	{ 0 },
};

/* clang-format off */
static const struct column session_columns[] = {
	{ STATUS_NAME, COLUMN_TEXT, 0 },
	{ STATUS_PID, COLUMN_NUMBER, 1 },
	{ STATUS_SCOPE, COLUMN_TEXT, 2 },
	{ STATUS_FLAGS, COLUMN_TEXT, 3, NULL, COLUMN_DETAIL },
	{ STATUS_ELAPSED, COLUMN_NS, 4 },
	{ STATUS_EVENTS, COLUMN_NUMBER, 5 },
	{ STATUS_LOST, COLUMN_NUMBER, 6 },
	{ STATUS_BYTES, COLUMN_NUMBER, 7 },
	{ STATUS_PATH, COLUMN_TEXT, 8 },
	{ 0 },
};
/* clang-format on */

/* Without a name, `stop` means the default session, or else the only one. */
static struct error *choose_session(char **name)
{
	g_autoptr(GPtrArray) notes = NULL;
	g_autoptr(GString) names = g_string_new(NULL);
	const char *running = NULL;
	unsigned running_count = 0;

	TRY(registry_list(&notes));
	for (unsigned i = 0; i < notes->len; i++) {
		const char *listed = message_get(notes->pdata[i], STATUS_NAME);

		g_string_append_printf(names, "%s%s", i ? ", " : "", listed);
		if (notes->len > 1 && message_get_number(notes->pdata[i], STATUS_HAS_ENDED))
			continue;
		running = listed;
		running_count++;
		if (!g_ascii_strcasecmp(listed, DEFAULT_SESSION)) {
			running_count = 1;
			break;
		}
	}
	if (running_count == 1) {
		*name = g_strdup(running);
		return NULL;
	}
	return notes->len ? error_new(ERROR_USAGE, "there are several sessions; name one of %s",
				      names->str)
			  : control_no_session();
}

static struct error *stop_one(const char *name, const char *destination)
{
	g_autofree char *path = NULL;

	TRY(recording_stop(name, destination, &path));
	puts(path);
	return NULL;
}

static struct error *run_stop(const struct arguments *arguments, int *exit_status)
{
	const char *destination = arguments_value(arguments, "output");
	g_autofree char *chosen = NULL;

	if (destination && arguments->words->len > 1)
		return recording_cannot_merge();
	if (!arguments->words->len) {
		TRY(choose_session(&chosen));
		return stop_one(chosen, destination);
	}
	/* One that fails does not keep the others running. */
	for (unsigned i = 0; i < arguments->words->len; i++)
		if (console_fail(stop_one(arguments_word(arguments, i), destination)))
			*exit_status = 1;
	return NULL;
}

static struct error *run_mark(const struct arguments *arguments, int *exit_status)
{
	g_autoptr(GString) text = g_string_new(arguments_word(arguments, 0));

	for (unsigned i = 1; i < arguments->words->len; i++)
		g_string_append_printf(text, " %s", arguments_word(arguments, i));
	return control_mark(text->str);
}

static void append_session(struct table *table, const struct message *status)
{
	int64_t values[G_N_ELEMENTS(session_columns) - 1];

	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		values[i] = column_is_text(&session_columns[i])
				    ? model_intern(table->model,
						   message_get(status, session_columns[i].name))
				    : message_get_number(status, session_columns[i].name);
	table_append_values(table, values, G_N_ELEMENTS(values));
}

static struct error *run_sessions(const struct arguments *arguments, int *exit_status)
{
	g_autoptr(GPtrArray) statuses = NULL;
	enum output_format format;

	TRY(output_format_parse(arguments_value(arguments, "format") ?: "text", &format));
	TRY(recording_list_sessions(&statuses));
	AUTO(model) *model = model_new(NULL, NULL);
	struct table *table = table_new(model, session_columns);

	for (unsigned i = 0; i < statuses->len; i++)
		append_session(table, statuses->pdata[i]);
	AUTO(rows) *rows = rows_adopt(table);

	if (rows->count || format != FORMAT_TEXT)
		sheet_write(stdout, &(struct sheet){ rows, NO_LIMIT }, format);
	else
		console_say("no session is running");
	return NULL;
}

const struct command_spec stop_command = {
	.name = "stop",
	.usage = "[NAME ...] [-o FILE]",
	.summary = "stop sessions, and print where their traces are",
	.options = { stop_specs },
	.most_words = ANY_NUMBER,
	.run = run_stop,
};

const struct command_spec mark_command = {
	.name = "mark",
	.usage = "TEXT",
	.summary = "put a mark in all of your sessions",
	.fewest_words = 1,
	.most_words = ANY_NUMBER,
	.run = run_mark,
};

const struct command_spec sessions_command = {
	.name = "sessions",
	.usage = "[--format FORMAT]",
	.summary = "list your sessions",
	.options = { sessions_specs },
	.run = run_sessions,
};
