#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <xlens.h>

#include "links.h"

#define EXPORTED __attribute__((visibility("default")))

struct mark_request {
	const char *text;
	struct program_mark
		*mark; /* it gets one time for all sessions, so that a merge has it once */
};

static bool set_gate(struct link *link, const void *is_paused)
{
	gate_set(link->gate, *(const bool *)is_paused, links_now_ns);
	return true;
}

EXPORTED int xlens_pause(void)
{
	return links_for_each(set_gate, &(bool){ true });
}

EXPORTED int xlens_resume(void)
{
	return links_for_each(set_gate, &(bool){ false });
}

static bool send_mark(struct link *link, const void *context)
{
	const struct mark_request *request = context;
	struct program_mark *mark = request->mark;
	size_t length = strnlen(request->text, PROGRAM_LONGEST_MARK);
	bool takes_stack = link->gate->takes_mark_stacks;
	char answer;

	mark->time_ns = mark->time_ns ?: links_now_ns();
	memcpy(mark->text, request->text, length);
	while (takes_stack && recv(link->socket, &answer, 1, 0) > 0) /* those that came too late */
		link->is_stalled = false;
	while (send(link->socket, mark, offsetof(struct program_mark, text) + length,
		    MSG_NOSIGNAL) < 0)
		if (errno != EAGAIN || !link_wait(link, POLLOUT))
			return false;
	/* The recorder reads this thread's stack while it waits here. */
	if (takes_stack)
		link_wait(link, POLLIN);
	else
		link->is_stalled = false;
	return true;
}

EXPORTED int xlens_mark(const char *text)
{
	struct program_mark mark = { .tid = (uint32_t)gettid() };

	return text && *text ? links_for_each(send_mark, &(struct mark_request){ text, &mark }) : 0;
}
