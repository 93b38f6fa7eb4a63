/* What a session says of itself, and what it does when asked. */
#include "record/providers/providers.h"
#include "record/session/state.h"
#include "record/session/update.h"

enum {
	MOST_TRIGGERED_BYTES = 16 << 10
};

static void add_to(struct message *status, const char *name, int64_t more)
{
	message_set_number(status, name, message_get_number(status, name) + more);
}

const struct message *session_status(struct session *session)
{
	struct message *status = session->status;

	if (!session->run)
		return status;
	run_describe(session->run, status);
	add_to(status, STATUS_ELAPSED,
	       recorder_status(run_recorder(session->run)).start_ns - session->start_ns);
	add_to(status, STATUS_EVENTS, session->earlier.events);
	add_to(status, STATUS_LOST, session->earlier.lost_events);
	add_to(status, STATUS_LOST_STACKS, session->earlier.lost_stacks);
	message_set_number(status, STATUS_SAVES, session->save_count);
	message_set(status, STATUS_TRIGGERED, session->triggered->str);
	return status;
}

void session_write_note(struct session *session)
{
	registration_write_note(session->registration, session_status(session));
	session->noted_inode = message_get_number(session->status, STATUS_INODE);
}

static void on_saved(void *context, const struct message *result)
{
	struct session *session = context;

	session->save_count += !*message_get(result, STATUS_ERROR);
	if (session->on_saved)
		session->on_saved(session->context, result);
}

void session_on_triggered(void *context, const struct message *result)
{
	struct session *session = context;
	const char *failure = message_get(result, STATUS_ERROR);

	on_saved(session, result);
	if (session->triggered->len < MOST_TRIGGERED_BYTES)
		g_string_append_printf(session->triggered, "a trigger %s %s%s%s\n",
				       *failure ? "could not save" : "saved",
				       message_get(result, STATUS_PATH), *failure ? ": " : "",
				       failure);
	session_write_note(session);
}

void session_observe_saves(struct session *session, save_handler *handle, void *context)
{
	session->on_saved = handle;
	session->context = context;
}

void session_save(struct session *session)
{
	run_save(session->run, NULL, on_saved, session);
}

struct recorder *session_recorder(const struct session *session)
{
	return run_recorder(session->run);
}

struct saver {
	struct session *session;
	int client;
	char *whole_path;
};

static void answer_saver(void *context, const struct message *result)
{
	g_autofree struct saver *saver = context;

	on_saved(saver->session, result);
	AUTO(message) *reply = message_new();

	for (const char *const *name =
		     (const char *[]){ STATUS_PATH, STATUS_BYTES, STATUS_ERROR, NULL };
	     *name; name++)
		message_set(reply, *name, message_get(result, *name));
	message_set(reply, STATUS_WHOLE_PATH, saver->whole_path);
	message_send(saver->client, reply);
	g_free(saver->whole_path);
	close(saver->client);
}

/* The two overlap for a moment, so nothing falls between them. */
static struct error *update(struct session *session, const struct message *request)
{
	struct run *next = NULL;

	TRY(update_run(session->run, request, session_on_triggered, session, &next));
	if (!next)
		return NULL;
	run_close(session->run, NULL);
	const struct message *status = session_status(session);
	struct error *failure = error_advise(message_error(status),
					     "it has been updated, and what came before is in %s",
					     message_get(status, STATUS_PATH));

	session->earlier =
		(struct session_totals){ message_get_number(status, STATUS_EVENTS),
					 message_get_number(status, STATUS_LOST),
					 message_get_number(status, STATUS_LOST_STACKS) };
	message_set(session->status, STATUS_ERROR, "");
	run_free(session->run);
	session->run = next;
	return failure;
}

static struct error *capture_states(struct session *session, const char *list)
{
	struct recorder *recorder = session_recorder(session);
	unsigned asked = 0;

	if (recorder_providers(recorder))
		TRY(providers_ask_for_state(recorder_providers(recorder), list, &asked));
	message_set_number(session->status, STATUS_ASKED, asked);
	message_set_number(session->status, STATUS_UNANSWERED,
			   asked ? recorder_await_states(recorder) : 0);
	return NULL;
}

/* Those that are answered with a status. */
static struct error *carry_out(struct session *session, const struct message *request, int client)
{
	const char *verb = message_get(request, "request");
	struct recorder *recorder = session_recorder(session);

	if (g_str_equal(verb, "mark")) {
		g_autofree char *text = g_strndup(message_get(request, "text"), LONGEST_MARK);

		recorder_mark(recorder, message_get_number(request, "time"),
			      message_peer_pid(client), text);
	} else if (g_str_equal(verb, "pause") || g_str_equal(verb, "resume")) {
		recorder_set_paused(recorder, g_str_equal(verb, "pause"));
	} else if (g_str_equal(verb, "flush")) {
		run_flush(session->run);
	} else if (g_str_equal(verb, "capture")) {
		TRY(capture_states(session, message_get(request, STATUS_PROVIDERS)));
	} else if (g_str_equal(verb, "update")) {
		TRY(update(session, request));
		session_write_note(session);
	} else if (!g_str_equal(verb, "status")) {
		return error_new(ERROR_USAGE, "unknown request");
	}
	return NULL;
}

void session_answer(struct session *session, int socket)
{
	AUTO_FD client = socket;
	AUTO(message) *request = message_receive(client) ?: message_new();
	const char *verb = message_get(request, "request");
	const char *path =
		*message_get(request, STATUS_PATH) ? message_get(request, STATUS_PATH) : NULL;

	/* Its sender gave up while we were stopped, and has said that it failed. */
	if (!g_str_equal(verb, "stop") && g_poll(&(GPollFD){ client, G_IO_HUP }, 1, 0) > 0)
		return;
	if (g_str_equal(verb, "stop")) {
		int stopper = take_fd(client);

		if (!session->stoppers->len)
			session->ring_path = g_strdup(path);
		g_array_append_val(session->stoppers, stopper);
		session_end_by(session, SESSION_STOPPED);
	} else if (g_str_equal(verb, "save")) {
		struct saver saver = { session, take_fd(client),
				       g_strdup(message_get(session_status(session),
							    STATUS_WHOLE_PATH)) };

		run_save(session->run, path, answer_saver, g_memdup2(&saver, sizeof(saver)));
	} else {
		struct error *error = carry_out(session, request, client);
		AUTO(message) *refusal = error ? message_of_error(error) : NULL;

		message_send(client, refusal ?: session_status(session));
	}
}
