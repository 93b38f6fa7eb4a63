#include "cli/compat/xperf_lists.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "control/registry.h"

#define KERNEL_LOGGER "NT Kernel Logger"

const char *session_name(const char *logger)
{
	return !logger || text_equal_nocase(logger, KERNEL_LOGGER) ? DEFAULT_SESSION : logger;
}

const char *logger_name(const char *session)
{
	return text_equal_nocase(session, DEFAULT_SESSION) ? KERNEL_LOGGER : session;
}

static void write_logger(const struct message *status, unsigned number)
{
	g_autofree char *name = text_printable(logger_name(message_get(status, STATUS_NAME)));
	g_autofree char *path = text_printable(message_get(status, STATUS_PATH));
	g_autofree char *id = g_strdup_printf("%u", number);
	g_autofree char *buffer_kb =
		g_strdup_printf("%d", (int)(message_get_number(status, STATUS_BUFFER) / 1024));
	const char *const rows[][2] = {
		{ "Logger Name", name },
		{ "Logger Id", id },
		{ "Logger Thread Id", message_get(status, STATUS_PID) },
		{ "Buffer Size", buffer_kb },
		{ "Maximum Buffers", "1" },
		{ "Minimum Buffers", "1" },
		{ "Number of Buffers", "1" },
		{ "Free Buffers", "0" },
		{ "Buffers Written", message_get(status, STATUS_CHUNKS) },
		{ "Events Lost", message_get(status, STATUS_LOST) },
		{ "Log Buffers Lost", "0" },
		{ "Real Time Buffers Lost", "0" },
		{ "Flush Timer", "1" },
		{ "Age Limit", "0" },
		{ "Log File Mode", "Sequential" },
		{ "Maximum File Size", "0" },
		{ "Log Filename", path },
		{ "Trace Flags", message_get(status, STATUS_FLAGS) },
		{ "PoolTagFilter", "*" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		printf("%-22s: %s\n", rows[i][0], rows[i][1]);
	putchar('\n');
}

struct error *xperf_list_loggers(char *const *names)
{
	g_autoptr(GPtrArray) statuses = NULL;
	bool has_any = false;

	TRY(recording_list_sessions(&statuses));
	for (unsigned i = 0; i < statuses->len; i++) {
		bool is_wanted = !*names;

		for (char *const *name = names; *name; name++)
			is_wanted |= text_equal_nocase(
				session_name(*name), message_get(statuses->pdata[i], STATUS_NAME));
		if (is_wanted)
			write_logger(statuses->pdata[i], i + 1);
		has_any |= is_wanted;
	}
	return *names && !has_any
		       ? error_new(ERROR_NOT_FOUND, "%.128s: no such session is running", *names)
		       : NULL;
}

struct error *xperf_list_providers(char *const *kinds)
{
	static const char *const known[] = { "k",  "kernel",	   "kf", "kernelflags",
					     "kg", "kernelgroups", "i",	 "installed",
					     "r",  "registered",   NULL };
	bool shows_flags = !*kinds;
	bool shows_groups = !*kinds;

	for (; *kinds; kinds++) {
		g_autofree char *kind = g_ascii_strdown(*kinds, -1);

		if (!g_strv_contains(known, kind))
			return error_unknown_name("kind of provider", *kinds, known);
		if (*kind != 'k')
			console_say("this version has only kernel flags and groups");
		shows_flags |= *kind == 'k' && !g_str_equal(kind, "kg") &&
			       !g_str_equal(kind, "kernelgroups");
		shows_groups |= *kind == 'k' && !g_str_equal(kind, "kf") &&
				!g_str_equal(kind, "kernelflags");
	}
	if (shows_flags) {
		puts("Kernel Flags:");
		recording_list_flags(stdout, kernel_flags);
	}
	if (shows_groups) {
		puts("Kernel Groups:");
		recording_list_groups(stdout);
	}
	return NULL;
}
