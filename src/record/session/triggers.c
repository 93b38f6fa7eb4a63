#include "record/session/triggers.h"

#include "base/text.h"
#include "record/session/event_triggers.h"

#define MARK_PREFIX "trigger: "
#define NEVER INT64_MAX

enum {
	CPU_STEPS = 10, /* in which the window of CPU use slides */
	MOST_WAITING = 1024,
};

struct watched_thread {
	const struct stall_limit *limit;
	int64_t off_since_ns; /* NEVER if it runs, or if that is not known */
	bool has_fired;	      /* in this wait */
};

struct triggers {
	const struct trigger_options *options;
	const struct definitions *definitions;
	GHashTable *threads; /* by tid */
	GQueue fired;
	struct event_triggers *events;
	/* Pauses and gaps are written ahead of the events around them, so they count by their
	 * times. */
	int64_t unsure_ns; /* a wait that began before this may have ended unseen */
	int64_t paused_ns; /* or NEVER */
	int64_t saved_ns;
	unsigned save_count;
	unsigned withheld_count;
	bool has_seen[MOST_TRIGGERS]; /* a thread for that stall limit */

	unsigned cpu_count;
	int64_t step;
	int64_t busy_ns[CPU_STEPS]; /* by step */
	bool is_above_level;
};

const char *trigger_kind_name(enum trigger_kind kind)
{
	static const char *const names[] = { "stall", "mark", "cpu", "event", "region" };

	return names[kind];
}

static void free_firing(void *firing)
{
	g_free(((struct firing *)firing)->text);
	g_free(firing);
}

void triggers_free(struct triggers *triggers)
{
	event_triggers_free(triggers->events);
	g_hash_table_unref(triggers->threads);
	g_queue_clear_full(&triggers->fired, free_firing);
	g_free(triggers);
}

/* Takes its text. */
static void fire(struct triggers *triggers, struct firing firing)
{
	const struct trigger_options *options = triggers->options;

	firing.is_saved = triggers->save_count < options->most_saves &&
			  (!triggers->save_count ||
			   firing.time_ns - triggers->saved_ns >= options->spacing_ns);
	triggers->withheld_count += !firing.is_saved;
	if (firing.is_saved) {
		triggers->save_count++;
		triggers->saved_ns = firing.time_ns;
	}
	if (firing.is_saved || (firing.text && triggers->fired.length < MOST_WAITING))
		g_queue_push_tail(&triggers->fired, g_memdup2(&firing, sizeof(firing)));
	else
		g_free(firing.text);
}

static void on_event(void *triggers, int64_t time_ns, uint32_t tid, const char *name,
		     int64_t limit_ns)
{
	g_autofree char *limit = limit_ns ? time_format(limit_ns) : NULL;

	/* An event, like a mark, shows its own moment. */
	fire(triggers,
	     (struct firing){ limit ? TRIGGER_REGION : TRIGGER_EVENT, time_ns, tid,
			      limit ? g_strdup_printf(MARK_PREFIX "%s took over %s", name, limit)
				    : NULL,
			      name });
}

struct triggers *triggers_new(const struct trigger_options *options,
			      const struct definitions *definitions, unsigned cpu_count)
{
	struct triggers *triggers = g_new(struct triggers, 1);

	*triggers = (struct triggers){ options,
				       definitions,
				       g_hash_table_new_full(NULL, NULL, NULL, g_free),
				       .unsure_ns = NEVER,
				       .paused_ns = NEVER,
				       .cpu_count = cpu_count };
	triggers->events = event_triggers_new(options, definitions, on_event, triggers);
	return triggers;
}

static struct watched_thread *find_thread(const struct triggers *triggers, int64_t tid)
{
	return g_hash_table_lookup(triggers->threads, GUINT_TO_POINTER(tid));
}

/* The moment is the one at which the wait passed its limit, so it lies inside the wait. */
static void check_thread(struct triggers *triggers, uint32_t tid, struct watched_thread *thread,
			 int64_t now_ns)
{
	if (thread->has_fired || thread->off_since_ns == NEVER)
		return;
	int64_t due_ns = thread->off_since_ns + thread->limit->limit_ns;

	if (due_ns >= now_ns || due_ns >= triggers->paused_ns ||
	    thread->off_since_ns < triggers->unsure_ns)
		return;
	g_autofree char *limit = time_format(thread->limit->limit_ns);

	thread->has_fired = true;
	fire(triggers,
	     (struct firing){ TRIGGER_STALL, due_ns, tid,
			      g_strdup_printf(MARK_PREFIX "%s (%u) off the CPU for over %s",
					      thread->limit->thread, tid, limit) });
}

static void set_state(struct triggers *triggers, int64_t tid, int64_t state, int64_t time_ns)
{
	struct watched_thread *thread = find_thread(triggers, tid);

	if (!thread)
		return;
	if (state == SCHEDULED_RUNNING)
		check_thread(triggers, (uint32_t)tid, thread, time_ns);
	thread->off_since_ns =
		state == SCHEDULED_READY || state == SCHEDULED_BLOCKED ? time_ns : NEVER;
	thread->has_fired = false;
}

static void take_census(struct triggers *triggers, const int64_t *values)
{
	const struct watched_thread *thread = find_thread(triggers, values[CENSUS_TID]);

	if (thread &&
	    (thread->off_since_ns == NEVER || thread->off_since_ns < triggers->unsure_ns ||
	     values[CENSUS_STATE] == SCHEDULED_UNWATCHED))
		set_state(triggers, values[CENSUS_TID], values[CENSUS_STATE], values[EVENT_TIME]);
}

static void name_thread(struct triggers *triggers, const int64_t *values, bool is_new)
{
	const char *name = definitions_text(triggers->definitions, values[THREAD_NAME]);
	void *tid = GUINT_TO_POINTER(values[THREAD_TID]);
	struct watched_thread thread = { .off_since_ns = NEVER };
	const struct watched_thread *known =
		is_new ? NULL : find_thread(triggers, values[THREAD_TID]);

	thread = known ? *known : thread;
	thread.limit = NULL;
	for (unsigned i = 0; i < triggers->options->stall_count; i++) {
		const struct stall_limit *limit = &triggers->options->stalls[i];
		guint64 number = 0;

		g_ascii_string_to_unsigned(limit->thread, 10, 1, UINT32_MAX, &number, NULL);
		if (text_equal_nocase(name, limit->thread) ||
		    (int64_t)number == values[THREAD_TID]) {
			thread.limit = limit;
			triggers->has_seen[i] = true;
		}
	}
	if (thread.limit)
		g_hash_table_insert(triggers->threads, tid, g_memdup2(&thread, sizeof(thread)));
	else
		g_hash_table_remove(triggers->threads, tid);
}

/* The first census comes just before the start, and a wait that it found counts from there. */
static void start_waiting(void *tid, void *value, void *start_ns)
{
	struct watched_thread *thread = value;

	thread->off_since_ns = MAX(thread->off_since_ns, *(const int64_t *)start_ns);
}

static void match_mark(struct triggers *triggers, const int64_t *values)
{
	const char *text = definitions_text(triggers->definitions, values[MARK_TEXT]);
	g_autofree char *lower = g_ascii_strdown(text, -1);

	for (unsigned i = 0;
	     i < triggers->options->mark_count && !g_str_has_prefix(text, MARK_PREFIX); i++) {
		g_autofree char *part = g_ascii_strdown(triggers->options->marks[i], -1);

		if (strstr(lower, part)) {
			fire(triggers,
			     (struct firing){ TRIGGER_MARK, values[EVENT_TIME], 0, NULL });
			return;
		}
	}
}

/* It fires as the use rises past the level, and not again until that has fallen below it. */
static void count_sample(struct triggers *triggers, const int64_t *values)
{
	const struct trigger_options *options = triggers->options;
	int64_t step = values[EVENT_TIME] / (options->cpu_window_ns / CPU_STEPS);
	double level_ns =
		options->cpu_percent / 100 * (double)options->cpu_window_ns * triggers->cpu_count;

	for (int i = 0; triggers->step < step && i <= CPU_STEPS; i++) {
		int64_t busy_ns = 0;

		for (int j = 0; j < CPU_STEPS; j++)
			busy_ns += triggers->busy_ns[j];
		if ((double)busy_ns > level_ns && !triggers->is_above_level)
			fire(triggers,
			     (struct firing){ TRIGGER_CPU, values[EVENT_TIME], 0,
					      g_strdup_printf(MARK_PREFIX "CPU use over %g%%",
							      options->cpu_percent) });
		triggers->is_above_level = (double)busy_ns > level_ns;
		triggers->busy_ns[++triggers->step % CPU_STEPS] = 0;
	}
	triggers->step = MAX(triggers->step, step);
	if (values[SAMPLE_TID])
		triggers->busy_ns[triggers->step % CPU_STEPS] += values[SAMPLE_WEIGHT];
}

void triggers_observe(void *context, enum event_kind kind, const int64_t *values, const void *bytes)
{
	struct triggers *triggers = context;
	int64_t time_ns = values[EVENT_TIME];

	if (triggers->options->event_count)
		event_triggers_observe(triggers->events, kind, values, bytes);
	switch (kind) {
	case EVENT_SWITCH:
		set_state(triggers, values[CSWITCH_OLD_TID], values[CSWITCH_OLD_STATE], time_ns);
		set_state(triggers, values[CSWITCH_NEW_TID], SCHEDULED_RUNNING, time_ns);
		break;
	case EVENT_THREAD_STATE:
		take_census(triggers, values);
		break;
	case EVENT_THREAD_START:
	case EVENT_THREAD_NAME:
		name_thread(triggers, values, kind == EVENT_THREAD_START);
		break;
	case EVENT_THREAD_END:
		g_hash_table_remove(triggers->threads, GUINT_TO_POINTER(values[THREAD_TID]));
		break;
	case EVENT_SESSION:
		triggers->unsure_ns = time_ns;
		g_hash_table_foreach(triggers->threads, start_waiting, &time_ns);
		break;
	case EVENT_PAUSE:
		triggers->paused_ns = values[PAUSE_IS_PAUSED] ? time_ns : NEVER;
		if (!values[PAUSE_IS_PAUSED])
			triggers->unsure_ns = MAX(triggers->unsure_ns, time_ns);
		break;
	case EVENT_GAP:
		triggers->unsure_ns = MAX(triggers->unsure_ns, time_ns + values[GAP_DURATION]);
		break;
	case EVENT_MARK:
		match_mark(triggers, values);
		break;
	case EVENT_SAMPLE:
		if (triggers->options->cpu_percent > 0)
			count_sample(triggers, values);
		break;
	default:
		break;
	}
}

bool triggers_take(struct triggers *triggers, int64_t read_ns, int64_t logged_ns,
		   struct firing *firing)
{
	GHashTableIter each;
	void *tid;
	struct watched_thread *thread;

	/* A thread that never comes back has no event to show it. */
	for (g_hash_table_iter_init(&each, triggers->threads);
	     g_hash_table_iter_next(&each, &tid, (void **)&thread);)
		check_thread(triggers, GPOINTER_TO_UINT(tid), thread, read_ns);
	event_triggers_check(triggers->events, logged_ns);
	g_autofree struct firing *first = g_queue_pop_head(&triggers->fired);

	if (first)
		*firing = *first;
	return first;
}

char *triggers_explain(const struct triggers *triggers)
{
	GString *lines = g_string_new(NULL);

	for (unsigned i = 0; i < triggers->options->stall_count; i++)
		if (!triggers->has_seen[i])
			g_string_append_printf(lines,
					       "warning: --save-on-stall saw no thread '%s'\n",
					       triggers->options->stalls[i].thread);
	event_triggers_explain(triggers->events, lines);
	if (triggers->withheld_count)
		g_string_append_printf(
			lines,
			"triggers that did not save, for --save-spacing or --max-saves: %u\n",
			triggers->withheld_count);
	return g_string_free(lines, false);
}
