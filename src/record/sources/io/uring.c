#include "record/sources/io/uring.h"

#include "record/sources/io/uring_ops.h"

struct submission {
	struct event_record event;
	struct call_detail detail;
	uint32_t stack;
};

struct uring_source {
	struct call_source *calls;
	GHashTable *submissions; /* by the kernel's address of the request */
};

struct uring_source *uring_source_new(struct call_source *calls)
{
	struct uring_source *source = g_new(struct uring_source, 1);

	*source = (struct uring_source){ calls, g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	return source;
}

void uring_source_free(struct uring_source *source)
{
	g_hash_table_unref(source->submissions);
	g_free(source);
}

static void write_request(struct uring_source *source, struct submission *submission,
			  uint64_t end_ns, int64_t result)
{
	struct call *call = &submission->event.call;
	struct call_detail *detail = &submission->detail;

	submission->event.time_ns = end_ns;
	call->result = result;
	detail->open_flags = (uint64_t)detail->size;
	if (call->op == OP_OPEN || uring_ops[call->number].is_vectored)
		detail->size = NO_SIZE;
	call_source_write(source->calls, &submission->event, detail, submission->stack);
}

/*
 * Only the end knows a registered descriptor's file, the one that an open found, and a file's
 * position.
 */
static void take_from_end(struct submission *submission, const struct record *record)
{
	const struct call_detail *end = &record->detail->call;
	enum call_op op = submission->event.call.op;
	struct file_use *use = &submission->detail.files[op == OP_COPY];
	bool is_positioned = op == OP_READ || op == OP_WRITE || op == OP_COPY;

	submission->detail.socket = end->socket;
	if (end->files[0].name || (use->name == NAME_UNKNOWN && op != OP_OPEN))
		use->name = end->files[0].name;
	if (is_positioned && (use->offset == NO_OFFSET || record->event->call.has_appended))
		use->offset = end->files[0].offset;
}

static void write_endless_request(struct uring_source *source, struct submission *submission)
{
	const struct call *call = &submission->event.call;
	bool has_size = (call->op == OP_READ || call->op == OP_WRITE) &&
			!uring_ops[call->number].is_vectored;

	submission->detail.socket.family = 0;
	write_request(source, submission, submission->event.time_ns,
		      !call->is_success_silent ? RESULT_UNSEEN
		      : has_size	       ? submission->detail.size
					       : 0);
}

void uring_source_write(struct uring_source *source, const struct record *record, uint32_t stack)
{
	const struct event_record *event = record->event;
	void *request = GSIZE_TO_POINTER(record->detail->call.request);
	g_autofree struct submission *earlier = NULL;

	g_hash_table_steal_extended(source->submissions, request, NULL, (void **)&earlier);
	if (event->kind == RECORD_RING_SUBMISSION) {
		struct submission submission = { *event, record->detail->call, stack };

		if (earlier) /* it asked not to be told of success, or its end was lost */
			write_endless_request(source, earlier);
		g_hash_table_insert(source->submissions, request,
				    g_memdup2(&submission, sizeof(submission)));
	} else if (earlier && earlier->event.call.number == event->call.number) {
		take_from_end(earlier, record);
		write_request(source, earlier, event->time_ns, event->call.result);
	}
}

void uring_source_finish(struct uring_source *source)
{
	GHashTableIter each;
	struct submission *submission;

	for (g_hash_table_iter_init(&each, source->submissions);
	     g_hash_table_iter_next(&each, NULL, (void **)&submission);)
		write_endless_request(source, submission);
}

void uring_source_hold(const struct uring_source *source, struct holdings *holdings)
{
	GHashTableIter each;
	const struct submission *submission;

	for (g_hash_table_iter_init(&each, source->submissions);
	     g_hash_table_iter_next(&each, NULL, (void **)&submission);)
		hold(holdings, FIELD_STACK, submission->stack);
}

static void renew_names(void *request, void *submission, void *names)
{
	names_renew(names, &((const struct submission *)submission)->detail);
}

void uring_source_renew_names(const struct uring_source *source, struct names *names)
{
	g_hash_table_foreach(source->submissions, renew_names, names);
}
