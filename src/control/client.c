#include "control/client.h"

#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/files.h"
#include "control/registry.h"

enum {
	ANSWER_WITHIN_S = 5,
	WRITE_WITHIN_S = 600, /* a large ring or an appended trace takes a while */
	WATCH_EVERY_S = 1,
	LET_GO_WITHIN_MS = 3000,
	POLL_EVERY_MS = 10,
};

static bool is_stopped(uint32_t pid)
{
	g_autofree char *stat = file_read_text("/proc/%u/stat", pid);
	const char *after_name = stat ? strrchr(stat, ')') : NULL;

	return after_name && g_ascii_strncasecmp(after_name, ") T", 3) == 0;
}

/* A recorder that was sent SIGSTOP is continued for `stop`, and for the rest is not waited for. */
static bool await_answer(int socket, const char *verb)
{
	bool is_stop = g_str_equal(verb, "stop");
	bool may_write = is_stop || g_str_equal(verb, "save") || g_str_equal(verb, "update");
	struct pollfd answer = { .fd = socket, .events = POLLIN };
	uint32_t recorder = message_peer_pid(socket);

	for (int s = 0; s < (may_write ? WRITE_WITHIN_S : ANSWER_WITHIN_S); s += WATCH_EVERY_S) {
		if (recorder && is_stopped(recorder) && is_stop)
			kill((pid_t)recorder, SIGCONT);
		else if (s && recorder && is_stopped(recorder))
			return false;
		if (poll(&answer, 1, WATCH_EVERY_S * 1000) > 0)
			return true;
	}
	return false;
}

static struct error *exchange(const struct message *note, const struct message *request,
			      struct message **reply)
{
	const char *name = message_get(note, STATUS_NAME);
	const char *verb = message_get(request, "request");
	AUTO_FD socket = -1;

	TRY(registry_connect(name, &socket));
	bool has_ended = !message_send(socket, request) || await_answer(socket, verb);

	*reply = has_ended ? message_receive(socket) : NULL;
	if (!*reply && has_ended)
		return error_new(ERROR_NOT_FOUND, "session '%s' ended before it answered", name);
	if (!*reply)
		return error_new(
			ERROR_FAILED, "session '%s' (process %s) does not answer%s%s", name,
			message_get(note, STATUS_PID),
			message_get_number(note, STATUS_INODE) ? "; its trace so far is " : "",
			message_get_number(note, STATUS_INODE) ? message_get(note, STATUS_PATH)
							       : "");
	/* A recorder that is stopping hangs up last of all, so that nothing outlives `stop`. */
	poll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1, 1000);
	return NULL;
}

struct message *control_request(const char *verb)
{
	struct message *request = message_new();

	message_set(request, "request", verb);
	return request;
}

static void note_death(struct message *note)
{
	if (!message_get_number(note, STATUS_HAS_ENDED))
		message_set(note, STATUS_ERROR, "its recorder died");
}

struct error *control_list(GPtrArray **statuses)
{
	AUTO(message) *request = control_request("status");

	TRY(registry_list(statuses));
	for (unsigned i = 0; i < (*statuses)->len; i++) {
		struct message *note = (*statuses)->pdata[i];
		struct message *status = NULL;

		if (!registry_is_live(message_get(note, STATUS_NAME))) {
			note_death(note);
			continue;
		}
		error_free(exchange(note, request, &status));
		if (status) {
			message_free(note);
			(*statuses)->pdata[i] = status;
		} else {
			g_autofree char *why = g_strdup_printf(
				"its recorder, process %s, does not answer, and may need SIGCONT",
				message_get(note, STATUS_PID));

			message_set(note, STATUS_ERROR, why);
		}
	}
	return NULL;
}

struct error *control_no_session(void)
{
	return error_new(ERROR_NOT_FOUND, "no session of yours is running; %s",
			 geteuid() == 0 ? "`xlens start` starts one"
					: "if it was started with sudo, use sudo here too");
}

struct error *control_ask(const char *name, const struct message *request, struct message **reply)
{
	AUTO(message) *note = NULL;
	AUTO(message) *answer = NULL;
	bool is_locked;

	TRY(registry_find(name, &note, &is_locked));
	if (!is_locked)
		return error_new(ERROR_NOT_FOUND,
				 "session '%s' is no longer recording; `xlens stop` says why",
				 name);
	TRY(exchange(note, request, &answer));
	TRY(error_wrap(message_error(answer), "session '%s'", name));
	if (reply)
		*reply = take(answer);
	return NULL;
}

struct error *control_ask_all(const struct message *request)
{
	g_autoptr(GPtrArray) notes = NULL;
	struct error *first_error = NULL;
	unsigned reached = 0;

	TRY(registry_list(&notes));
	for (unsigned i = 0; i < notes->len; i++) {
		AUTO(error) *error =
			control_ask(message_get(notes->pdata[i], STATUS_NAME), request, NULL);

		reached += !error;
		if (error && !first_error &&
		    registry_is_live(message_get(notes->pdata[i], STATUS_NAME)))
			first_error = take(error);
	}
	return first_error || reached ? first_error : control_no_session();
}

struct error *control_mark(const char *text)
{
	AUTO(message) *request = control_request("mark");

	if (!*text || strlen(text) > LONGEST_MARK)
		return error_new(ERROR_USAGE, "a mark's text must have 1 to %d bytes",
				 LONGEST_MARK);
	message_set(request, "text", text);
	message_set_number(request, "time", clock_now_ns());
	return control_ask_all(request);
}

struct error *control_stop(const char *name, const char *ring_path, struct message **status)
{
	AUTO(message) *request = control_request("stop");
	AUTO(message) *note = NULL;
	g_autofree char *absolute = ring_path ? file_absolute_path(ring_path) : NULL;
	bool is_locked;

	message_set(request, STATUS_PATH, absolute ?: "");
	TRY(registry_find(name, &note, &is_locked));
	AUTO(error) *unanswered = is_locked ? exchange(note, request, status) : NULL;

	if (is_locked && !unanswered)
		return NULL;
	/* A recorder that has just been killed, or has just ended, takes a moment to let go. */
	for (int waited_ms = 0; is_locked; waited_ms += POLL_EVERY_MS) {
		if (waited_ms >= LET_GO_WITHIN_MS)
			return take(unanswered);
		g_usleep(POLL_EVERY_MS * 1000);
		g_clear_pointer(&note, message_free);
		TRY(registry_find(name, &note, &is_locked));
	}
	registry_forget(name);
	note_death(note);
	*status = take(note);
	return NULL;
}
