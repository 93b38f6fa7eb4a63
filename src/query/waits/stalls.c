#include "query/waits/stalls.h"

#include "base/sorted.h"
#include "base/text.h"
#include "tables/actors.h"
#include "tables/code.h"
#include "trace/reasons.h"

/* Thread pools park in the same system call as locks do, and are never woken either. */
#define MUTEX_FUNCTIONS "(?i)mutex|rwlock|rwsem|lll_lock|flock|setlk|lock_inode_wait"

enum verdict {
	IDLES,
	STALLS,
	STALLS_IF_ENDED,
	STALLS_IF_LOCKED_OUT,
	STALLS_IF_IT_ASKED,
};

/* A wait for any other reason is what its thread chose to do. */
static const struct {
	const char *reason;
	enum verdict verdict;
} verdicts[] = {
	{ REASON_DISK, STALLS },
	{ REASON_FAULT, STALLS },
	{ REASON_OTHER, STALLS },
	{ REASON_STOPPED, STALLS_IF_ENDED },
	{ REASON_LOCK, STALLS_IF_LOCKED_OUT },
	{ REASON_CONDITION, STALLS_IF_IT_ASKED },
	{ REASON_PIPE, STALLS_IF_IT_ASKED },
	{ REASON_NETWORK, STALLS_IF_IT_ASKED },
	{ REASON_POLL, STALLS_IF_IT_ASKED },
	{ REASON_EVENT, STALLS_IF_IT_ASKED },
};

struct judge {
	const struct model *model;
	struct id_map openers; /* has (a, b) if thread a woke b before b ever woke a */
};

static uint32_t life_of(const struct model *model, uint32_t actor)
{
	return actors_get(model->actors, actor)->life;
}

enum match {
	MATCH_NONE,
	MATCH_PROCESS,
	MATCH_THREAD,
	MATCH_TID,
};

static enum match match_actor(const struct model *model, const struct actor *actor,
			      const char *name)
{
	guint64 tid;

	if (g_ascii_string_to_unsigned(name, 10, 1, UINT32_MAX, &tid, NULL) && tid == actor->tid)
		return MATCH_TID;
	if (g_str_equal(model_text(model, actor->thread_name), name))
		return MATCH_THREAD;
	return g_str_equal(model_text(model, actor->process_name), name) ? MATCH_PROCESS
									 : MATCH_NONE;
}

static struct error *unknown_thread(const struct model *model, const char *name)
{
	const GArray *all = model->actors->all;
	g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(all->len, NULL, true);

	for (unsigned i = 0; i < all->len; i++)
		if (actors_get(model->actors, i)->life)
			g_ptr_array_add(known,
					(void *)model_text(
						model, actors_get(model->actors, i)->thread_name));
	const char *nearest = text_nearest(name, (const char *const *)known->pdata);

	if (nearest)
		return error_new(ERROR_USAGE, "no thread is '%.80s'; did you mean '%s'?", name,
				 nearest);
	return error_new(ERROR_USAGE,
			 "no thread is '%.80s'; `xlens query TRACE threads` lists them", name);
}

struct error *stalls_keep_threads(struct rows *rows, const char *name)
{
	const struct model *model = rows->table->model;
	g_autofree uint8_t *matches =
		g_new0(uint8_t, model->actors->threads->len + 1); /* by life */
	enum match best = MATCH_NONE;
	size_t kept = 0;

	/* A child bears its parent's name until it takes its own, so a last name counts for more.
	 */
	for (int wants_last_name = 1; wants_last_name >= 0 && best <= MATCH_PROCESS;
	     wants_last_name--) {
		for (unsigned i = 0; i < model->actors->all->len; i++) {
			const struct actor *actor = actors_get(model->actors, i);

			if (!actor->life || (wants_last_name && actor->next))
				continue;
			matches[actor->life] =
				MAX(matches[actor->life], match_actor(model, actor, name));
			best = MAX(best, matches[actor->life]);
		}
	}
	if (best == MATCH_NONE)
		return unknown_thread(model, name);
	for (size_t row = 0; row < rows->count; row++)
		if (matches[life_of(model, span_at(rows->table, rows->indexes[row]).actor)] == best)
			rows->indexes[kept++] = rows->indexes[row];
	rows->count = kept;
	return NULL;
}

static int64_t length_of(const struct span *span)
{
	return span->to_ns - span->from_ns;
}

bool stalls_find_longest_wait(const struct schedule *schedule, const struct rows *rows,
			      struct span *span)
{
	int64_t longest_ns = 0;

	for (size_t row = 0; row < rows->count; row++) {
		struct span candidate = span_at(rows->table, rows->indexes[row]);

		/* A wait has two parts, and more only across a suspend; its main part is half or
		 * more. */
		if ((candidate.state != SPAN_BLOCKED && candidate.state != SPAN_READY) ||
		    length_of(&candidate) < longest_ns / 2)
			continue;
		struct time_range wait = schedule_wait_around(schedule, &candidate);
		int64_t wait_ns =
			MIN(wait.to_ns, rows->range.to_ns) - MAX(wait.from_ns, rows->range.from_ns);

		if (wait_ns > longest_ns ||
		    (wait_ns == longest_ns && length_of(&candidate) > length_of(span))) {
			longest_ns = wait_ns;
			*span = candidate;
		}
	}
	return longest_ns > 0;
}

/* The rows come in the order in which their spans ended. */
static void find_openers(struct judge *judge, const struct table *states)
{
	for (size_t row = 0; row < states->row_count; row++) {
		if (!vector_get(&states->vectors[SPANS_WAKER], row))
			continue;
		struct span span = span_at(states, row);
		uint32_t waker = life_of(judge->model, waking_thread(judge->model, &span));
		uint32_t woken = life_of(judge->model, span.actor);

		if (waker && span.state == SPAN_BLOCKED &&
		    !id_map_get(&judge->openers, woken, waker))
			id_map_put(&judge->openers, waker, woken, true);
	}
}

static bool has_frame(const struct model *model, const struct span *span, const char *pattern)
{
	const struct code *code = model->code;

	for (uint32_t path = code_stack(code, span->stack)->path; path >= STACK_FIRST_ID;
	     path = code_path(code, path)->parent) {
		uint32_t name = code_function(code, code_path(code, path)->function)->name;
		g_autofree char *text = g_utf8_make_valid(model_text(model, name), -1);

		if (g_regex_match_simple(pattern, text, 0, 0))
			return true;
	}
	return false;
}

/*
 * A client that waits for a reply and a server that waits for a request look alike. The client is
 * taken to be the one that first woke the other. A reply from another machine has no such tell.
 */
static bool has_asked(const struct judge *judge, const struct span *span)
{
	const struct model *model = judge->model;
	uint32_t waker = life_of(model, waking_thread(model, span));

	if (waker)
		return id_map_get(&judge->openers, life_of(model, span->actor), waker);
	return span->waker && span->from_ns > 0 &&
	       g_str_equal(model_text(model, span->reason), REASON_NETWORK) &&
	       !has_frame(model, span, "accept");
}

static bool is_stall(const struct judge *judge, const struct span *span)
{
	const struct model *model = judge->model;
	bool has_ended = span->to_ns < trace_summary(model->trace)->duration_ns;
	enum verdict verdict = span->state == SPAN_READY ? STALLS : IDLES;

	for (size_t i = 0; span->state == SPAN_BLOCKED && i < G_N_ELEMENTS(verdicts); i++)
		if (g_str_equal(verdicts[i].reason, model_text(model, span->reason)))
			verdict = verdicts[i].verdict;
	switch (verdict) {
	case STALLS_IF_ENDED:
		return has_ended;
	case STALLS_IF_LOCKED_OUT:
		return (has_ended && !actors_get(model->actors, span->waker)->is_interrupt) ||
		       has_frame(model, span, MUTEX_FUNCTIONS);
	case STALLS_IF_IT_ASKED:
		return has_asked(judge, span);
	default:
		return verdict == STALLS;
	}
}

static int compare_longest_first(const void *a, const void *b)
{
	return COMPARE(length_of(b), length_of(a));
}

GArray *stalls_list(const struct schedule *schedule, const struct rows *rows)
{
	const struct model *model = schedule->model;
	struct judge judge = { model };
	GArray *worst = g_array_new(false, true, sizeof(struct span));
	unsigned count = 0;

	g_array_set_size(worst, model->actors->threads->len + 1);
	find_openers(&judge, rows->table);
	for (size_t row = 0; row < rows->count; row++) {
		if (vector_get(&rows->table->vectors[SPANS_DURATION], rows->indexes[row]) <
		    SHORTEST_STALL_NS)
			continue;
		struct span span = span_at(rows->table, rows->indexes[row]);
		struct span *own = &g_array_index(worst, struct span, life_of(model, span.actor));

		if (length_of(&span) > length_of(own) && is_stall(&judge, &span)) {
			count += !length_of(own);
			*own = span;
		}
	}
	id_map_clear(&judge.openers);
	g_array_sort(worst, compare_longest_first);
	return g_array_set_size(worst, count);
}
