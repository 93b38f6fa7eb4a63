#include "record/session/launch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "record/session/command.h"
#include "record/session/session.h"

enum {
	COMMAND_GRACE_MS = 5000,
	REPORT_FD = 3
};

/* A command is ended with its recording, unless that was stopped from outside. */
static struct error *settle_command(struct command *command, enum session_end end,
				    const struct foreground_observer *observer, int *exit_status)
{
	bool is_ours_to_end = end == SESSION_TIMED_OUT || end == SESSION_SIGNALLED;

	if (command_wait(command, is_ours_to_end ? 0 : -1, exit_status))
		return NULL;
	observer->on_ending_command();
	kill(command_pid(command), SIGTERM);
	if (!command_wait(command, COMMAND_GRACE_MS, exit_status))
		return error_new(ERROR_FAILED,
				 "the command, process %d, ignored SIGTERM and runs on",
				 command_pid(command));
	if (end == SESSION_TIMED_OUT && *exit_status == 128 + SIGTERM) /* as was asked */
		*exit_status = 0;
	return NULL;
}

struct error *launch_foreground(struct recording_options *options, char *const *arguments,
				const struct foreground_observer *observer, int *exit_status)
{
	AUTO(command) *command = NULL;
	AUTO(session) *session = NULL;

	if (arguments)
		TRY(command_fork(arguments, !observer->takes_input, &command));
	if (options->scope.is_command)
		options->scope.pids[options->scope.pid_count++] = (uint32_t)command_pid(command);
	if (command && (options->scope.is_command || scope_is_whole_system(&options->scope))) {
		options->program = g_find_program_in_path(*arguments);
		options->command_pid = (uint32_t)command_pid(command);
	}
	TRY(session_open(options, &session));
	if (command) {
		session_watch_process(session, (uint32_t)command_pid(command));
		TRY(command_release(command));
	}
	for (unsigned i = 0; !command && i < options->scope.pid_count; i++)
		session_watch_process(session, options->scope.pids[i]);
	struct error *uncommitted = session_commit(session);

	if (uncommitted && command)
		kill(command_pid(command), SIGTERM);
	TRY(uncommitted);
	observer->on_started(observer->context, session);
	enum session_end end = session_run(session, false);
	bool has_failed = *message_get(session_status(session), STATUS_ERROR);

	observer->on_closed(observer->context, session_status(session));
	g_clear_pointer(&session, session_free);
	if (command)
		TRY(settle_command(command, end, observer, exit_status));
	*exit_status = has_failed ? EXIT_FAILURE : *exit_status;
	return NULL;
}

/* A descriptor that it kept, such as a script's pipe, would stay open as long as the session. */
static void leave_caller(int report)
{
	setsid();
	dup3(report, REPORT_FD, O_CLOEXEC);
	close_range(REPORT_FD + 1, ~0U, 0);
	AUTO_FD nothing = open("/dev/null", O_RDWR);

	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	if (!g_getenv("XLENS_DEBUG"))
		dup2(nothing, STDERR_FILENO);
}

static struct error *run_detached(const struct recording_options *options)
{
	AUTO(session) *session = NULL;

	TRY(session_open(options, &session));
	TRY(session_commit(session));
	(void)!chdir("/");
	/* If the starter was interrupted meanwhile, nobody knows of this session. */
	if (message_send(REPORT_FD, session_status(session))) {
		close(REPORT_FD);
		session_run(session, true);
	}
	return NULL;
}

static void G_GNUC_NORETURN become_recorder(const struct recording_options *options, int report)
{
	leave_caller(report);
	struct error *error = run_detached(options);

	if (error)
		message_send(REPORT_FD, message_of_error(error));
	_exit(error != NULL);
}

struct error *launch_detached(const struct recording_options *options, struct message **status)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_from_errno("cannot start a recorder");
	AUTO_FD report = ends[0];

	fflush(NULL);
	pid_t pid = fork();

	if (pid == 0)
		become_recorder(options, ends[1]);
	close(ends[1]);
	if (pid < 0)
		return error_from_errno("cannot start a recorder");
	AUTO(message) *reply = message_receive(report);

	if (reply && !*message_get(reply, STATUS_ERROR)) {
		*status = take(reply);
		return NULL;
	}
	waitpid(pid, NULL, 0);
	if (!reply)
		return error_new(ERROR_FAILED,
				 "the recorder died as it started; XLENS_DEBUG=1 shows why");
	return message_error(reply);
}
