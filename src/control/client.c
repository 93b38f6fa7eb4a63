#include "control/client.h"

#include <poll.h>

#include "base/clock.h"
#include "control/registry.h"

enum {
	ANSWER_WITHIN_S = 5,
	STOP_WITHIN_S = 30
};

static struct error *exchange(const struct message *note, const struct message *request,
			      int timeout_s, struct message **reply)
{
	const char *name = message_get(note, STATUS_NAME);
	AUTO_FD socket = -1;

	TRY(registry_connect(name, &socket));
	struct pollfd answer = { .fd = socket, .events = POLLIN };

	if (message_send(socket, request) && poll(&answer, 1, timeout_s * 1000) > 0)
		*reply = message_receive(socket);
	if (!*reply)
		return error_new(
			ERROR_FAILED,
			"session '%s' (process %s) does not answer; its trace so far is %s", name,
			message_get(note, STATUS_PID), message_get(note, STATUS_PATH));
	/* A recorder that is stopping hangs up last of all, so that nothing outlives `stop`. */
	poll(&answer, 1, 1000);
	return NULL;
}

static struct message *request_new(const char *verb)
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

static bool is_live(const struct message *listed)
{
	AUTO(message) *note = NULL;
	bool is_locked = false;

	error_free(registry_find(message_get(listed, STATUS_NAME), &note, &is_locked));
	return is_locked;
}

struct error *control_list(GPtrArray **statuses)
{
	AUTO(message) *request = request_new("status");

	TRY(registry_list(statuses));
	for (unsigned i = 0; i < (*statuses)->len; i++) {
		struct message *note = (*statuses)->pdata[i];
		struct message *status = NULL;

		if (!is_live(note)) {
			note_death(note);
			continue;
		}
		error_free(exchange(note, request, ANSWER_WITHIN_S, &status));
		if (status) {
			message_free(note);
			(*statuses)->pdata[i] = status;
		} else {
			message_set(note, STATUS_ERROR, "it does not answer");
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

struct error *control_mark(const char *text)
{
	AUTO(message) *request = request_new("mark");
	g_autoptr(GPtrArray) notes = NULL;
	struct error *first_error = NULL;
	unsigned marked = 0;

	if (!*text || strlen(text) > LONGEST_MARK)
		return error_new(ERROR_USAGE, "a mark's text must have 1 to %d bytes",
				 LONGEST_MARK);
	message_set(request, "text", text);
	message_set_number(request, "time", clock_now_ns());
	TRY(registry_list(&notes));
	for (unsigned i = 0; i < notes->len; i++) {
		AUTO(message) *reply = NULL;
		AUTO(error) *error = exchange(notes->pdata[i], request, ANSWER_WITHIN_S, &reply);

		marked += !error;
		if (error && !first_error && is_live(notes->pdata[i]))
			first_error = take(error);
	}
	return first_error || marked ? first_error : control_no_session();
}

struct error *control_stop(const char *name, struct message **status)
{
	AUTO(message) *request = request_new("stop");
	AUTO(message) *note = NULL;
	bool is_locked;

	TRY(registry_find(name, &note, &is_locked));
	if (is_locked)
		return exchange(note, request, STOP_WITHIN_S, status);
	registry_forget(name);
	note_death(note);
	*status = take(note);
	return NULL;
}
