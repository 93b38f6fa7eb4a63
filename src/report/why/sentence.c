#include "report/why/sentence.h"

#include <inttypes.h>

#include "tables/actors.h"
#include "tables/code.h"
#include "trace/reasons.h"

static const struct wording {
	const char *reason;
	const char *object; /* of "waited" */
	const char *before_waker;
} wordings[] = {
	{ REASON_LOCK, "for a lock", "for a lock held by" },
	{ REASON_CONDITION, "on a condition", "on a condition for" },
	{ REASON_SEMAPHORE, "on a semaphore", "on a semaphore for" },
	{ REASON_JOIN, "for a thread to end", "to join" },
	{ REASON_DISK, "for the disk", "on the disk for" },
	{ REASON_PIPE, "on a pipe", "on a pipe for" },
	{ REASON_NETWORK, "for the network", "on a socket for" },
	{ REASON_CHILD, "for a child", "for its child" },
	{ REASON_POLL, "for input", "for input from" },
	{ REASON_EVENT, "for an event", "for an event from" },
	{ REASON_DEVICE, "for a device", "on a device for" },
	{ REASON_SIGNAL, "for a signal", "for a signal from" },
	{ REASON_FAULT, "in a page fault", "in a page fault for" },
	{ REASON_STOPPED, "to be continued", "to be continued by" },
	{ REASON_FROZEN, "to be thawed", "to be thawed by" },
	{ REASON_IDLE, "for work", "for work from" },
	{ NULL, "", "for" },
};

/* Every wait goes through these, so they tell no two apart. */
static const char *const common_modules[] = { "libc.so", "libc-",      "libpthread", "ld-",
					      "ld.so",	 "libstdc++.", "[vdso]",     NULL };
static const char *const common_functions[] = {
	"_",	      "std::",	      "core::",	     "sub_",
	"runtime.",   "schedule",     "io_schedule", "preempt_schedule",
	"operator()", "start_thread", "clone",	     UNKNOWN_NAME,
	NULL
};

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(text, *prefixes))
			return true;
	return false;
}

/* Failing a function of the program's own, it is the one that the program called. */
const char *sentence_place(const struct model *model, uint32_t stack)
{
	const struct code *code = model->code;
	const char *in_library = NULL;
	const char *in_kernel = NULL;
	const char *unnamed = NULL; /* the innermost of the program's that has no telling name */

	for (uint32_t path = code_stack(code, stack)->path; path >= STACK_FIRST_ID;
	     path = code_path(code, path)->parent) {
		const struct code_function *function =
			code_function(code, code_path(code, path)->function);
		const char *name = model_text(model, function->name);
		bool is_telling = !has_any_prefix(name, common_functions);

		if (function->is_in_kernel)
			in_kernel = in_kernel ?: is_telling ? name : NULL;
		else if (has_any_prefix(model_text(model, function->module_name), common_modules))
			in_library = is_telling && !unnamed ? name : in_library;
		else if (is_telling)
			return name;
		else if (!g_str_equal(name, "_start"))
			unnamed = unnamed ?: model_text(model, function->label);
	}
	return in_library ?: unnamed ?: in_kernel ?: "";
}

static const char *name_of(const struct model *model, uint32_t actor)
{
	const struct actor *who = actors_get(model->actors, actor);

	return who->tid == OUTSIDE_PID ? "a process outside the trace"
				       : model_text(model, actor_last_name(model, actor));
}

const char *sentence_holder(const struct model *model, const struct holder *holder)
{
	if (holder->state == SPAN_INTERRUPTED)
		return "interrupts";
	if (actors_get(model->actors, holder->actor)->tid)
		return name_of(model, holder->actor);
	return holder->state == SPAN_UNTRACED ? span_state_names[SPAN_IDLE]
					      : span_state_names[holder->state];
}

struct sentence {
	GString *text;
	const struct model *model;
	const struct chain *chain;
	char *duration; /* with a space before it; empty once it has been said */
};

#define say(sentence, ...) g_string_append_printf((sentence)->text, __VA_ARGS__)

/* With its tid, if the name alone would not say which of the chain's threads it is. */
static void say_thread(struct sentence *sentence, uint32_t actor)
{
	const char *name = name_of(sentence->model, actor);
	uint32_t tid = actors_get(sentence->model->actors, actor)->tid;
	bool is_clear = *name;

	for (unsigned i = 0; i < sentence->chain->links->len; i++) {
		uint32_t other = chain_link(sentence->chain, i)->span.actor;

		is_clear &= actors_get(sentence->model->actors, other)->tid == tid ||
			    !g_str_equal(name_of(sentence->model, other), name);
	}
	say(sentence, "%s", *name ? name : "thread");
	if (!is_clear)
		say(sentence, " (%u)", tid);
}

static void say_place(struct sentence *sentence, const struct link *link)
{
	const char *place = sentence_place(sentence->model, link->span.stack);

	if (*place)
		say(sentence, " in %s", place);
}

static void say_ready(struct sentence *sentence, const struct link *link, bool is_last)
{
	const GArray *holders = sentence->chain->holders;
	const struct holder *first = (const struct holder *)holders->data;

	say(sentence, " was ready but waited%s for ", sentence->duration);
	if (link->span.cpu == NO_CPU || link->count > 1)
		say(sentence, "a CPU");
	else
		say(sentence, "CPU %u", link->span.cpu);
	if (!is_last)
		say(sentence, " held by ");
	else if (holders->len && (first->state == SPAN_INTERRUPTED ||
				  actors_get(sentence->model->actors, first->actor)->tid))
		say(sentence, " held by %s", sentence_holder(sentence->model, first));
	else if (holders->len)
		say(sentence, ", which was %s", sentence_holder(sentence->model, first));
}

static void say_how_it_ended(struct sentence *sentence, const struct link *link, const char *reason)
{
	const struct actor *waker = actors_get(sentence->model->actors, link->span.waker);
	const char *name = name_of(sentence->model, link->span.waker);

	if (is_endless(sentence->model, &link->span))
		say(sentence, ", and was still waiting when the trace ended");
	else if (is_cut_by_signal(sentence->model, &link->span))
		say(sentence, waker->signal == PENDING_KILL ? ", until its process ended"
							    : ", until a signal came");
	else if (g_str_equal(name, "(hrtimer)") || g_str_equal(name, "(timer)"))
		say(sentence, "%s",
		    g_str_equal(reason, REASON_SLEEP) ? "" : ", until it timed out");
	else if (link->span.waker && !waker->is_interrupt)
		say(sentence, ", until %s woke it", name);
}

static void say_file(struct sentence *sentence, const struct link *link)
{
	const char *op = model_text(sentence->model, link->awaited.op);

	say(sentence, " to %s %s", g_str_equal(op, "fault") ? "page in" : op,
	    model_text(sentence->model, link->awaited.file));
}

static void say_blocked(struct sentence *sentence, const struct link *link, bool is_last)
{
	const char *reason = model_text(sentence->model, link->span.reason);
	const struct wording *wording = wordings;

	while (wording->reason && !g_str_equal(wording->reason, reason))
		wording++;
	if (!is_last && link->awaited.file) {
		say(sentence, " waited%s", sentence->duration);
		say_file(sentence, link);
		say(sentence, ", held up by ");
		return;
	}
	if (!is_last) {
		say(sentence, " waited%s %s ", sentence->duration,
		    *sentence->duration ? wording->before_waker : "for");
		return;
	}
	say(sentence, " %s%s", g_str_equal(reason, REASON_SLEEP) ? "slept" : "waited",
	    sentence->duration);
	if (link->count > 1)
		say(sentence, " %" PRId64 " times", link->count);
	if (!link->awaited.file || g_str_equal(reason, REASON_DISK))
		say(sentence, "%s%s", *wording->object ? " " : "", wording->object);
	if (link->awaited.file)
		say_file(sentence, link);
	say_place(sentence, link);
	say_how_it_ended(sentence, link, reason);
}

static void say_link(struct sentence *sentence, const struct link *link, bool is_last)
{
	switch (link->span.state) {
	case SPAN_BLOCKED:
		say_blocked(sentence, link, is_last);
		break;
	case SPAN_READY:
		say_ready(sentence, link, is_last);
		break;
	case SPAN_RUNNING:
		say(sentence, " was running");
		say_place(sentence, link);
		break;
	case SPAN_INTERRUPTED:
		say(sentence, " lost%s to the interrupt %s", sentence->duration,
		    model_text(sentence->model, link->span.reason));
		break;
	case SPAN_PAUSED:
		if (g_str_equal(model_text(sentence->model, link->span.reason), REASON_SUSPEND))
			say(sentence, " stood still%s while the machine was suspended",
			    sentence->duration);
		else
			say(sentence, " went unseen%s while the recording was paused",
			    sentence->duration);
		break;
	default:
		say(sentence, " spent%s in a stretch that the trace has lost",
		    *sentence->duration ? sentence->duration : " that time");
	}
}

char *sentence_of_chain(const struct model *model, const struct chain *chain)
{
	const struct link *first = chain_link(chain, 0);
	g_autofree char *time = time_format(chain_stall(chain).to_ns - chain_stall(chain).from_ns);
	bool is_cut = first->span.state == SPAN_BLOCKED && first->span.from_ns == 0;
	g_autofree char *duration = g_strconcat(is_cut ? " over " : " ", time, NULL);
	struct sentence sentence = { g_string_new(NULL), model, chain, duration };

	for (unsigned i = 0; i < chain->links->len; i++, *duration = '\0') {
		say_thread(&sentence, chain_link(chain, i)->span.actor);
		say(&sentence, "%s", i ? ", which" : "");
		say_link(&sentence, chain_link(chain, i), i + 1 == chain->links->len);
	}
	return g_string_free(g_string_append_c(sentence.text, '.'), false);
}
