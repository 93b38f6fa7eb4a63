#include "cli/live.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "base/clock.h"
#include "cli/console.h"

#define ERASE_LINE "\r\033[K"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

enum {
	REDRAW_EVERY_MS = 200,
	USUAL_COLUMNS = 80,
	FEWEST_ROWS = 4,
};

struct live {
	struct session *session;
	bool has_command;
	unsigned reserved_row; /* below the part that scrolls; 0 for none */
	int keyboard;	       /* -1 if keys are not ours */
	bool has_changed_modes;
	struct termios modes;
	unsigned mark_count;
	GQueue unsaid;
	int suspends;
	unsigned timer;
	unsigned suspend_watch;
	unsigned key_watch;
};

/* A job in the background must leave the terminal to the shell. */
static bool is_in_foreground(void)
{
	pid_t group = tcgetpgrp(STDERR_FILENO);

	return group < 0 || group == getpgrp();
}

static gboolean on_key(int fd, GIOCondition condition, void *context);

static void take_keyboard(struct live *live)
{
	if (live->keyboard >= 0 && !live->key_watch)
		live->key_watch = g_unix_fd_add(live->keyboard, G_IO_IN, on_key, live);
	if (live->keyboard < 0 || live->has_changed_modes ||
	    tcgetattr(live->keyboard, &live->modes) < 0)
		return;
	struct termios by_key = live->modes;

	by_key.c_lflag &= ~(ICANON | ECHO);
	by_key.c_cc[VMIN] = 1;
	live->has_changed_modes = tcsetattr(live->keyboard, TCSANOW, &by_key) == 0;
}

static void release_terminal(struct live *live)
{
	if (live->has_changed_modes)
		tcsetattr(live->keyboard, TCSANOW, &live->modes);
	if (live->reserved_row)
		fprintf(stderr, SAVE_CURSOR "\033[r\033[%u;1H\033[K" RESTORE_CURSOR,
			live->reserved_row);
	else
		fputs(ERASE_LINE, stderr);
	live->has_changed_modes = false;
	live->reserved_row = 0;
}

static void say_the_unsaid(struct live *live)
{
	for (char *message; (message = g_queue_pop_head(&live->unsaid)); g_free(message)) {
		if (!live->has_command && is_in_foreground())
			fputs(ERASE_LINE, stderr);
		console_say("%s", message);
	}
}

static char *describe(struct live *live)
{
	const struct message *status = session_status(live->session);
	int64_t seconds = message_get_number(status, STATUS_ELAPSED) / NS_PER_S;
	g_autofree char *size = size_format((uint64_t)message_get_number(status, STATUS_BYTES));
	GString *line =
		g_string_new(message_get_number(status, STATUS_IS_PAUSED) ? "paused" : "recording");

	g_string_append_printf(line, " %d:%02d  %s events  %s  %s lost", (int)(seconds / 60),
			       (int)(seconds % 60), message_get(status, STATUS_EVENTS), size,
			       message_get(status, STATUS_LOST));
	if (live->mark_count)
		g_string_append_printf(line, "  mark %u", live->mark_count);
	if (live->keyboard >= 0)
		g_string_append(line, "  [m]ark [s]ave [p]ause");
	return g_string_free(line, false);
}

static gboolean draw(void *context)
{
	struct live *live = context;
	struct winsize size = { 0 };

	/* A terminal whose output is held, as by Ctrl-S, must not hold up the recorder. */
	if (!is_in_foreground() || g_poll(&(GPollFD){ STDERR_FILENO, G_IO_OUT }, 1, 0) != 1)
		return G_SOURCE_CONTINUE;
	g_autofree char *line = describe(live);

	say_the_unsaid(live);
	take_keyboard(live);
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	int width = (size.ws_col ?: USUAL_COLUMNS) - 1;

	if (!live->has_command || size.ws_row < FEWEST_ROWS) {
		fprintf(stderr, ERASE_LINE "%.*s%s", width, line, live->has_command ? "\r" : "");
		return G_SOURCE_CONTINUE;
	}
	if (live->reserved_row !=
	    size.ws_row) /* a row down and up again, in case it is on the last */
		fprintf(stderr, "\033D" SAVE_CURSOR "\033[1;%ur" RESTORE_CURSOR "\033[A",
			size.ws_row - 1U);
	live->reserved_row = size.ws_row;
	fprintf(stderr, SAVE_CURSOR "\033[%u;1H\033[K%.*s" RESTORE_CURSOR, live->reserved_row,
		width, line);
	return G_SOURCE_CONTINUE;
}

static gboolean on_key(int fd, GIOCondition condition, void *context)
{
	struct live *live = context;
	struct recorder *recorder = session_recorder(live->session);
	char key = 0;

	/* In the background the keys are the shell's. The next draw looks for them again. */
	if (!is_in_foreground() || read(fd, &key, 1) != 1) {
		live->key_watch = 0;
		return G_SOURCE_REMOVE;
	}
	key = g_ascii_tolower(key);
	if (key == 'm') {
		g_autofree char *text = g_strdup_printf("mark %u", ++live->mark_count);

		recorder_mark(recorder, clock_now_ns(), 0, text);
	} else if (key == 's') {
		session_save(live->session);
	} else if (key == 'p') {
		recorder_set_paused(recorder, !recorder_status(recorder).is_paused);
	}
	return draw(live);
}

static sigset_t suspend_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTSTP);
	return set;
}

/* Ctrl-Z hands the terminal back before the recorder stops. */
static gboolean on_suspend(int fd, GIOCondition condition, void *live)
{
	sigset_t suspend = suspend_signal();

	release_terminal(live);
	sigprocmask(SIG_UNBLOCK, &suspend, NULL);
	sigprocmask(SIG_BLOCK, &suspend, NULL);
	return G_SOURCE_CONTINUE;
}

struct live *live_start(struct session *session, bool has_command, bool insists_on_keys)
{
	if (!isatty(STDERR_FILENO) || !g_strcmp0(g_getenv("TERM"), "dumb"))
		return NULL;
	struct live *live = g_new(struct live, 1);
	sigset_t suspend = suspend_signal();
	bool takes_keys = (!has_command || insists_on_keys) && isatty(STDIN_FILENO);

	sigprocmask(SIG_BLOCK, &suspend, NULL);
	*live = (struct live){ session, has_command,
			       .keyboard = takes_keys ? open("/proc/self/fd/0",
							     O_RDONLY | O_NONBLOCK | O_NOCTTY |
								     O_CLOEXEC)
						      : -1,
			       .suspends = signalfd(-1, &suspend, SFD_CLOEXEC) };
	live->timer = g_timeout_add(REDRAW_EVERY_MS, draw, live);
	live->suspend_watch = g_unix_fd_add(live->suspends, G_IO_IN, on_suspend, live);
	draw(live);
	return live;
}

void live_free(struct live *live)
{
	sigset_t suspend = suspend_signal();

	if (is_in_foreground())
		release_terminal(live);
	say_the_unsaid(live);
	g_source_remove(live->timer);
	g_source_remove(live->suspend_watch);
	g_clear_handle_id(&live->key_watch, g_source_remove);
	sigprocmask(SIG_UNBLOCK, &suspend, NULL);
	fd_close(&live->suspends);
	fd_close(&live->keyboard);
	g_free(live);
}

void live_say(struct live *live, const char *message)
{
	g_queue_push_tail(&live->unsaid, g_strdup(message));
	draw(live);
}
