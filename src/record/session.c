#include "record/session.h"

#include <glib-unix.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "base/files.h"
#include "control/registry.h"
#include "record/output.h"
#include "record/preflight.h"
#include "record/recorder.h"

enum {
	FLUSH_EVERY_MS = 500,
	RECORDER_NICENESS = -10, /* or a few hundred busy threads would starve it */
};

struct session {
	const struct recording_options *options;
	struct registration *registration;
	struct output *output;
	struct recorder *recorder;
	struct message *status;

	sigset_t old_signal_mask;
	GPtrArray *sources; /* of GSource */
	GArray *fds;	    /* to close with the session */
	GArray *stoppers;   /* the connections that wait for the stop */
	unsigned watched_count;
	bool is_ending;
	enum session_end end;
	struct error *failure;
};

static void end_session(struct session *session, enum session_end end)
{
	if (!session->is_ending)
		session->end = end;
	session->is_ending = true;
}

static void add_source(struct session *session, GSource *source, GSourceFunc callback)
{
	g_source_set_callback(source, callback, session, NULL);
	g_source_attach(source, NULL);
	g_ptr_array_add(session->sources, source);
}

static void watch_fd(struct session *session, int fd, GUnixFDSourceFunc callback)
{
	add_source(session, g_unix_fd_source_new(fd, G_IO_IN | G_IO_HUP), G_SOURCE_FUNC(callback));
}

static void drop_source(void *source)
{
	g_source_destroy(source);
	g_source_unref(source);
}

const struct message *session_status(struct session *session)
{
	struct message *status = session->status;

	if (session->output) {
		message_set(status, STATUS_PATH, output_path(session->output));
		message_set_number(status, STATUS_INODE, (int64_t)output_inode(session->output));
	}
	if (session->failure)
		message_set(status, STATUS_ERROR, session->failure->message);
	if (session->recorder) {
		struct recorder_status now = recorder_status(session->recorder);

		message_set_number(status, STATUS_ELAPSED, now.elapsed_ns);
		message_set_number(status, STATUS_EVENTS, (int64_t)now.totals.events);
		message_set_number(status, STATUS_LOST, (int64_t)now.totals.lost_events);
		message_set_number(status, STATUS_CHUNKS, (int64_t)now.totals.chunks);
		message_set_number(status, STATUS_BYTES, (int64_t)now.totals.bytes);
		message_set_number(status, STATUS_BUFFER, (int64_t)now.buffer_bytes);
	}
	return status;
}

static gboolean on_request(int fd, GIOCondition condition, void *context)
{
	struct session *session = context;
	AUTO_FD client = fd;
	AUTO(message) *request = message_receive(client);
	const char *verb = request ? message_get(request, "request") : "";

	g_ptr_array_remove_fast(session->sources, g_main_current_source());
	if (g_str_equal(verb, "stop")) {
		int stopper = take_fd(client);

		g_array_append_val(session->stoppers, stopper);
		end_session(session, SESSION_STOPPED);
	} else if (g_str_equal(verb, "mark")) {
		g_autofree char *text = g_strndup(message_get(request, "text"), LONGEST_MARK);

		recorder_mark(session->recorder, message_get_number(request, "time"),
			      message_peer_pid(client), text);
		message_send(client, session_status(session));
	} else if (g_str_equal(verb, "status")) {
		message_send(client, session_status(session));
	} else {
		AUTO(message) *refusal = message_new();

		message_set(refusal, STATUS_ERROR, "unknown request");
		message_send(client, refusal);
	}
	return G_SOURCE_REMOVE;
}

static gboolean on_connection(int fd, GIOCondition condition, void *session)
{
	AUTO_FD client = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (client >= 0 && message_peer_is_trusted(client))
		watch_fd(session, take_fd(client), on_request);
	return G_SOURCE_CONTINUE;
}

static gboolean on_signal(int fd, GIOCondition condition, void *session)
{
	struct signalfd_siginfo signal;

	if (read(fd, &signal, sizeof(signal)) == sizeof(signal))
		end_session(session,
			    signal.ssi_code == SI_KERNEL ? SESSION_INTERRUPTED : SESSION_SIGNALLED);
	return G_SOURCE_CONTINUE;
}

static gboolean on_process_end(int fd, GIOCondition condition, void *context)
{
	struct session *session = context;

	if (--session->watched_count == 0)
		end_session(session, SESSION_WATCHED_END);
	return G_SOURCE_REMOVE;
}

static gboolean on_timeout(void *session)
{
	end_session(session, SESSION_TIMED_OUT);
	return G_SOURCE_REMOVE;
}

static gboolean on_flush(void *context)
{
	struct session *session = context;

	session->failure = recorder_flush(session->recorder);
	if (session->failure)
		end_session(session, SESSION_STOPPED);
	return !session->failure;
}

static void prepare_process(struct session *session)
{
	struct sigaction hangup;
	struct rlimit files;
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
		sigaddset(&stops, SIGHUP);
	sigprocmask(SIG_BLOCK, &stops, &session->old_signal_mask);
	int fd = signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC);

	g_array_append_val(session->fds, fd);
	watch_fd(session, fd, on_signal);
	signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write */
	signal(SIGPIPE, SIG_IGN);
	setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
	/* Each binary that is mapped anywhere is held open. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static struct message *describe(const struct recording_options *options)
{
	struct message *status = message_new();
	g_autofree char *scope = scope_describe(&options->scope);
	g_autofree char *flags = flags_format(kernel_flags, options->flags.events);

	message_set(status, STATUS_NAME, options->name);
	message_set(status, STATUS_SCOPE, scope);
	message_set(status, STATUS_FLAGS, flags);
	message_set_number(status, STATUS_PID, getpid());
	return status;
}

static GArray *fd_array_new(void)
{
	GArray *fds = g_array_new(false, false, sizeof(int));

	g_array_set_clear_func(fds, (GDestroyNotify)fd_close);
	return fds;
}

struct error *session_open(const struct recording_options *options, struct session **out)
{
	TRY(preflight_check());
	AUTO(session) *session = g_new0(struct session, 1);
	g_autofree char *path = file_absolute_path(options->path);

	session->options = options;
	session->status = describe(options);
	session->sources = g_ptr_array_new_with_free_func(drop_source);
	session->fds = fd_array_new();
	session->stoppers = fd_array_new();
	prepare_process(session);
	TRY(registration_claim(options->name, &session->registration));
	TRY(output_create(path, options->is_path_default, &session->output));
	TRY(recorder_start(options, output_fd(session->output), &session->recorder));
	if (options->duration_ns) {
		int64_t left_ns =
			options->duration_ns - recorder_status(session->recorder).elapsed_ns;

		add_source(session, g_timeout_source_new(MAX(left_ns, 0) / NS_PER_MS), on_timeout);
	}
	/* Before a command is released, since the first thing it does may be to set a mark. */
	registration_write_note(session->registration, session_status(session));
	*out = take(session);
	return NULL;
}

struct error *session_commit(struct session *session)
{
	TRY(output_commit(session->output));
	registration_write_note(session->registration, session_status(session));
	return NULL;
}

void session_watch_process(struct session *session, uint32_t pid)
{
	int fd = pidfd_open((pid_t)pid, 0);

	if (fd < 0)
		return;
	session->watched_count++;
	g_array_append_val(session->fds, fd);
	watch_fd(session, fd, on_process_end);
}

static void close_trace(struct session *session)
{
	if (!session->failure)
		session->failure = recorder_finish(session->recorder);
	AUTO(error) *unsettled = output_settle(session->output);

	session->failure = session->failure ?: take(unsettled);
	message_set_number(session->status, STATUS_HAS_ENDED, true);
	session_status(session);
	g_clear_pointer(&session->recorder, recorder_free);
	g_clear_pointer(&session->output, output_free);
}

enum session_end session_run(struct session *session, bool is_detached)
{
	watch_fd(session, registration_socket(session->registration), on_connection);
	add_source(session, g_timeout_source_new(FLUSH_EVERY_MS), on_flush);
	while (!session->is_ending)
		g_main_context_iteration(NULL, true);
	g_ptr_array_set_size(session->sources, 0);
	close_trace(session);
	if (is_detached && !session->stoppers->len) {
		registration_write_note(session->registration, session_status(session));
		registration_leave_note(session->registration);
	}
	g_clear_pointer(&session->registration, registration_free);
	for (unsigned i = 0; i < session->stoppers->len; i++)
		message_send(g_array_index(session->stoppers, int, i), session_status(session));
	return session->end;
}

void session_free(struct session *session)
{
	sigset_t blocked;

	g_ptr_array_unref(session->sources);
	g_clear_pointer(&session->recorder, recorder_free);
	g_clear_pointer(&session->output, output_free);
	g_clear_pointer(&session->registration, registration_free);
	g_array_unref(session->fds);
	g_array_unref(session->stoppers);
	/* A Ctrl-C that came while the trace was closing has had its effect. */
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	while (sigtimedwait(&blocked, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigprocmask(SIG_SETMASK, &session->old_signal_mask, NULL);
	message_free(session->status);
	error_free(session->failure);
	g_free(session);
}
