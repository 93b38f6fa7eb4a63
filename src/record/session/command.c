#include "record/session/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "record/processes/procfs.h"

struct command {
	const char *name;
	pid_t pid;
	int gate; /* a byte sent releases the child; an errno comes back if its exec fails */
};

static void G_GNUC_NORETURN run_child(char *const *arguments, int gate)
{
	char go;

	if (read(gate, &go, 1) == 1) {
		execvp(arguments[0], arguments);
		send(gate, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(127);
}

struct error *command_fork(char *const *arguments, bool has_input, struct command **out)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_from_errno("cannot start %s", arguments[0]);
	AUTO_FD gate = ends[0];
	AUTO_FD child_gate = ends[1];

	signal(SIGCHLD, SIG_DFL); /* if it is ignored, exit statuses are thrown away */
	pid_t pid = fork();

	if (pid < 0)
		return error_from_errno("cannot start %s", arguments[0]);
	if (pid == 0) {
		close(gate);
		if (!has_input)
			dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		run_child(arguments, child_gate);
	}
	*out = g_new(struct command, 1);
	**out = (struct command){ .name = arguments[0], .pid = pid, .gate = take_fd(gate) };
	return NULL;
}

pid_t command_pid(const struct command *command)
{
	return command->pid;
}

struct error *command_release(struct command *command)
{
	int exec_errno;

	if (send(command->gate, "", 1, MSG_NOSIGNAL) < 0)
		return error_from_errno("cannot run %s", command->name);
	if (read(command->gate, &exec_errno, sizeof(exec_errno)) != sizeof(exec_errno)) {
		fd_close(&command->gate);
		return NULL;
	}
	errno = exec_errno;
	return error_advise(error_from_errno("cannot run %s", command->name),
			    "check its name, its mode and PATH");
}

bool command_wait(struct command *command, int timeout_ms, int *exit_status)
{
	AUTO_FD handle = pidfd_open(command->pid, 0);
	struct pollfd ended = { .fd = handle, .events = POLLIN };
	int status;

	if (TEMP_FAILURE_RETRY(poll(&ended, 1, timeout_ms)) <= 0 ||
	    waitpid(command->pid, &status, 0) < 0)
		return false;
	*exit_status = (int)exit_status_of(status);
	return true;
}

void command_free(struct command *command)
{
	if (command->gate >= 0) {
		shutdown(command->gate, SHUT_RDWR);
		close(command->gate);
		waitpid(command->pid, NULL, 0);
	}
	g_free(command);
}
