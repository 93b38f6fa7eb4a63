#include "record/session/session.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "record/preflight.h"
#include "record/providers/detacher.h"
#include "record/session/state.h"
#include "record/storage/output.h"

enum {
	RECORDER_NICENESS = -10, /* or a few hundred busy threads would starve it */
};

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

static gboolean on_request(int fd, GIOCondition condition, void *context)
{
	struct session *session = context;

	g_ptr_array_remove_fast(session->sources, g_main_current_source());
	session_answer(session, fd);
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
		session_end_by(session, signal.ssi_code == SI_KERNEL ? SESSION_INTERRUPTED
								     : SESSION_SIGNALLED);
	return G_SOURCE_CONTINUE;
}

static gboolean on_process_end(int fd, GIOCondition condition, void *context)
{
	struct session *session = context;

	if (--session->watched_count == 0)
		session_end_by(session, SESSION_WATCHED_END);
	return G_SOURCE_REMOVE;
}

static gboolean on_timeout(void *session)
{
	session_end_by(session, SESSION_TIMED_OUT);
	return G_SOURCE_REMOVE;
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

	message_set(status, STATUS_NAME, options->name);
	message_set(status, STATUS_SCOPE, scope);
	message_set_number(status, STATUS_PID, getpid());
	return status;
}

static GArray *fd_array_new(void)
{
	GArray *fds = g_array_new(false, false, sizeof(int));

	g_array_set_clear_func(fds, (GDestroyNotify)fd_close);
	return fds;
}

/* A file that is being written has a lock. A ring has only its note to say where it will go. */
static bool is_path_claimed(const struct recording_options *options, const char *path)
{
	g_autoptr(GPtrArray) notes = NULL;

	error_free(registry_list(&notes));
	for (unsigned i = 0; notes && i < notes->len; i++) {
		const struct message *note = notes->pdata[i];
		const char *name = message_get(note, STATUS_NAME);

		if ((options->ring_bytes ||
		     g_str_equal(message_get(note, STATUS_MODE), MODE_RING)) &&
		    g_str_equal(message_get(note, STATUS_PATH), path) &&
		    !text_equal_nocase(name, options->name) && registry_is_live(name))
			return true;
	}
	return false;
}

static struct error *claim_path(struct recording_options *options)
{
	g_autofree char *wanted = file_absolute_path(options->path);

	for (unsigned number = 1; number == 1 || is_path_claimed(options, options->path);
	     number++) {
		if (number > 1 && !options->is_path_default)
			return error_new(ERROR_FAILED,
					 "another session is recording to %s; name another file",
					 wanted);
		g_free(options->path);
		options->path =
			number > 1 ? output_numbered_path(wanted, NULL, number) : g_strdup(wanted);
	}
	return NULL;
}

/* Whoever starts it again may not know that its recorder died, so that trace must stay. */
static void spare_orphan(struct session *session, struct recording_options *options,
			 const struct message *note)
{
	const char *path = message_get(note, STATUS_PATH);

	if (message_get_number(note, STATUS_HAS_ENDED) || !message_get_number(note, STATUS_INODE) ||
	    access(path, F_OK) != 0)
		return;
	bool is_in_the_way = g_str_equal(path, options->path) &&
			     options->file_mode != MODE_APPEND && !options->ring_bytes;
	g_autofree char *notice =
		g_strdup_printf("the last recorder of this name died; its trace is %s%s", path,
				is_in_the_way ? ".old" : "");

	options->is_path_default |= is_in_the_way;
	message_set(session->status, STATUS_NOTICE, notice);
}

struct error *session_open(const struct recording_options *options, struct session **out)
{
	TRY(preflight_check());
	AUTO(session) *session = g_new0(struct session, 1);

	session->triggered = g_string_new(NULL);
	session->status = describe(options);
	session->sources = g_ptr_array_new_with_free_func(drop_source);
	session->fds = fd_array_new();
	session->stoppers = fd_array_new();
	prepare_process(session);
	AUTO(message) *last_note = NULL;
	bool is_live;

	error_free(registry_find(options->name, &last_note, &is_live));
	TRY(registration_claim(options->name, &session->registration));
	AUTO_OPTIONS own = recording_options_copy(options);

	TRY(claim_path(&own));
	if (last_note)
		spare_orphan(session, &own, last_note);
	TRY(run_open(&own, false, session_on_triggered, session, &session->run));
	session->start_ns = recorder_status(session_recorder(session)).start_ns;
	if (options->duration_ns) {
		int64_t left_ns = session->start_ns + options->duration_ns - clock_now_ns();

		add_source(session, g_timeout_source_new(MAX(left_ns, 0) / NS_PER_MS), on_timeout);
	}
	/* Before a command is released, since the first thing it does may be to set a mark. */
	session_write_note(session);
	*out = take(session);
	return NULL;
}

struct error *session_commit(struct session *session)
{
	TRY(run_commit(session->run));
	session_write_note(session);
	return NULL;
}

void session_watch_process(struct session *session, uint32_t pid)
{
	int fd = pidfd_open((pid_t)pid, 0);

	if (fd < 0) {
		session->has_missed_process |= errno == ESRCH;
		return;
	}
	session->watched_count++;
	g_array_append_val(session->fds, fd);
	watch_fd(session, fd, on_process_end);
}

static void close_trace(struct session *session)
{
	run_close(session->run, session->ring_path);
	message_set_number(session->status, STATUS_HAS_ENDED, true);
	session_status(session);
	g_clear_pointer(&session->run, run_free);
}

enum session_end session_run(struct session *session, bool is_detached)
{
	watch_fd(session, registration_socket(session->registration), on_connection);
	if (session->has_missed_process && !session->watched_count)
		session_end_by(session, SESSION_WATCHED_END);
	while (!session->is_ending) {
		if (!run_tend(session->run))
			session_end_by(session, SESSION_STOPPED);
		else if (run_inode(session->run) != (uint64_t)session->noted_inode)
			session_write_note(session);
		else
			g_main_context_iteration(NULL, true);
	}
	g_ptr_array_set_size(session->sources, 0);
	close_trace(session);
	if (is_detached && !session->stoppers->len) {
		session_write_note(session);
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
	g_clear_pointer(&session->run, run_free);
	g_clear_pointer(&session->registration, registration_free);
	g_array_unref(session->fds);
	g_array_unref(session->stoppers);
	detacher_finish();
	/* A Ctrl-C that came while the trace was closing has had its effect. */
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	while (sigtimedwait(&blocked, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigprocmask(SIG_SETMASK, &session->old_signal_mask, NULL);
	message_free(session->status);
	g_string_free(session->triggered, true);
	g_free(session->ring_path);
	g_free(session);
}
