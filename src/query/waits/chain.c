#include "query/waits/chain.h"

#include "base/sorted.h"
#include "query/rows.h"
#include "tables/actors.h"
#include "tables/code.h"
#include "tables/schedule/stretches.h"
#include "trace/reasons.h"

enum {
	MOST_LINKS = 64
};

/* Pieces of spans that are alike, such as the many short waits of one loop. */
struct activity {
	struct link link;
	GArray *pieces; /* of struct span */
};

struct activities {
	GArray *all;
	struct id_map kinds;
	struct id_map places; /* in `all`, plus one */
};

struct schedule *schedule_load(struct model *model)
{
	struct schedule *schedule = g_new(struct schedule, 1);

	*schedule = (struct schedule){ model, tracks_load(model, &states_table) };
	return schedule;
}

void schedule_free(struct schedule *schedule)
{
	tracks_free(schedule->threads);
	g_clear_pointer(&schedule->cpus, tracks_free);
	g_clear_pointer(&schedule->samples, table_free);
	g_free(schedule);
}

static uint32_t life_of(const struct model *model, uint32_t actor)
{
	return actors_get(model->actors, actor)->life;
}

static bool is_waiting(enum span_state state)
{
	return state == SPAN_BLOCKED || state == SPAN_READY || state == SPAN_PAUSED;
}

struct time_range schedule_wait_around(const struct schedule *schedule, const struct span *span)
{
	const struct tracks *threads = schedule->threads;
	struct time_range wait = { span->from_ns, span->to_ns };
	uint32_t life = life_of(schedule->model, span->actor);
	struct places places = tracks_find(threads, life, wait);

	if (!is_waiting(span->state) || places.first >= places.end)
		return wait;
	for (size_t place = places.first;
	     place > threads->starts[life] && is_waiting(tracks_span(threads, place - 1).state);
	     place--)
		wait.from_ns = tracks_span(threads, place - 1).from_ns;
	for (size_t place = places.end;
	     place < threads->starts[life + 1] && is_waiting(tracks_span(threads, place).state);
	     place++)
		wait.to_ns = tracks_span(threads, place).to_ns;
	return wait;
}

uint32_t waking_thread(const struct model *model, const struct span *span)
{
	uint32_t actor = actors_get(model->actors, span->waker)->sender ?: span->waker;

	return life_of(model, actor) ? actor : NOBODY;
}

static void activity_clear(void *activity)
{
	g_array_unref(((struct activity *)activity)->pieces);
}

static struct activities *activities_new(void)
{
	struct activities *activities = g_new0(struct activities, 1);

	activities->all = g_array_new(false, false, sizeof(struct activity));
	g_array_set_clear_func(activities->all, activity_clear);
	return activities;
}

static void activities_free(struct activities *activities)
{
	g_array_unref(activities->all);
	id_map_clear(&activities->kinds);
	id_map_clear(&activities->places);
	g_free(activities);
}
DEFINE_AUTO(activities)

static uint32_t number_in(struct id_map *map, uint64_t wide, uint32_t narrow)
{
	if (!id_map_get(map, wide, narrow))
		id_map_put(map, wide, narrow, (uint32_t)map->count + 1);
	return id_map_get(map, wide, narrow);
}

/* Pieces are alike if they agree in `who`. Blocked ones must also be in one place for one reason.
 */
static void activities_add(struct activities *activities, const struct model *model,
			   struct span piece, uint32_t who)
{
	uint64_t place_and_reason =
		piece.state != SPAN_BLOCKED
			? 0
			: (uint64_t)code_stack(model->code, piece.stack)->path << 32 | piece.reason;
	uint32_t kind = number_in(&activities->kinds, place_and_reason, piece.state);
	uint32_t place = number_in(&activities->places, who, kind);

	if (place > activities->all->len)
		g_array_append_vals(
			activities->all,
			&(struct activity){ { piece },
					    g_array_new(false, false, sizeof(struct span)) },
			1);
	struct activity *activity = &g_array_index(activities->all, struct activity, place - 1);
	struct link *link = &activity->link;

	if (piece.to_ns - piece.from_ns > link->span.to_ns - link->span.from_ns)
		link->span = piece;
	link->duration_ns = sum_add(link->duration_ns, piece.to_ns - piece.from_ns);
	link->count++;
	g_array_append_val(activity->pieces, piece);
}

static int compare_longest_first(const void *a, const void *b)
{
	return COMPARE(((const struct activity *)b)->link.duration_ns,
		       ((const struct activity *)a)->link.duration_ns);
}

/* What thread `life`, or with 0 each piece's CPU, did during `waiting`; the longest first. */
static struct activities *list_activities(const struct schedule *schedule, uint32_t life,
					  const GArray *waiting)
{
	const struct tracks *tracks = life ? schedule->threads : schedule->cpus;
	struct activities *activities = activities_new();

	for (unsigned i = 0; i < waiting->len; i++) {
		const struct span *window = &g_array_index(waiting, struct span, i);
		struct places places =
			tracks_find(tracks, life ?: window->cpu,
				    (struct time_range){ window->from_ns, window->to_ns });

		for (size_t place = places.first; place < places.end; place++) {
			struct span piece = tracks_span(tracks, place);
			uint32_t waker = piece.state == SPAN_BLOCKED
						 ? waking_thread(schedule->model, &piece)
						 : NOBODY;

			piece.from_ns = MAX(piece.from_ns, window->from_ns);
			piece.to_ns = MIN(piece.to_ns, window->to_ns);
			if (piece.state == SPAN_INTERRUPTED &&
			    (life || life_of(schedule->model, piece.actor))) {
				piece.state = SPAN_RUNNING;
				piece.reason = 0;
			}
			activities_add(activities, schedule->model, piece,
				       life ? life_of(schedule->model, waker) : piece.actor);
		}
	}
	g_array_sort(activities->all, compare_longest_first);
	return activities;
}

/* A stack with the functions that were sampled most while the activity ran, or 0. */
static uint32_t hottest_stack(struct schedule *schedule, const struct activity *activity)
{
	struct model *model = schedule->model;
	g_autoptr(GArray) running = stretches_new();
	AUTO_ID_MAP counts = { 0 };
	uint32_t hottest = 0;
	uint32_t most = 0;

	if (!schedule->samples)
		schedule->samples = table_load(model, &samples_table, ALL_TIME);
	for (unsigned i = 0; i < activity->pieces->len; i++) {
		const struct span *piece = &g_array_index(activity->pieces, struct span, i);

		g_array_append_vals(running, &(struct time_range){ piece->from_ns, piece->to_ns },
				    1);
	}
	stretches_tidy(running);
	const struct vector *fields = schedule->samples->vectors;
	uint32_t life = life_of(model, activity->link.span.actor);

	for (size_t row = 0; life && row < schedule->samples->row_count; row++) {
		if (life_of(model, (uint32_t)vector_get(&fields[SAMPLE_TID], row)) != life)
			continue;
		int64_t time_ns = vector_get(&fields[EVENT_TIME], row);
		const struct time_range *stretch = stretches_next(running, time_ns);
		uint32_t stack = (uint32_t)vector_get(&fields[SAMPLE_STACK], row);
		uint32_t path = code_stack(model->code, stack)->path;
		uint32_t count = id_map_get(&counts, path, 0) + 1;

		if (!stretch || stretch->from_ns > time_ns)
			continue;
		id_map_put(&counts, path, 0, count);
		hottest = count > most ? stack : hottest;
		most = MAX(most, count);
	}
	return hottest;
}

static void add_link(struct schedule *schedule, struct chain *chain,
		     const struct activity *activity)
{
	struct link link = activity->link;

	link.is_endless = link.span.state == SPAN_BLOCKED && !link.span.waker &&
			  link.span.to_ns == trace_summary(schedule->model->trace)->duration_ns;
	if (link.span.state == SPAN_RUNNING)
		link.span.stack = hottest_stack(schedule, activity);
	g_array_append_val(chain->links, link);
}

static void add_holders(struct schedule *schedule, struct chain *chain,
			const struct activity *ready)
{
	if (!schedule->cpus)
		schedule->cpus = tracks_load(schedule->model, &cpus_table);
	AUTO(activities) *holders = list_activities(schedule, 0, ready->pieces);

	for (unsigned i = 0; i < holders->all->len; i++) {
		const struct activity *activity = &g_array_index(holders->all, struct activity, i);
		const struct span *span = &activity->link.span;
		struct holder holder = { span->actor, span->state, activity->link.duration_ns };

		g_array_append_val(chain->holders, holder);
		if (i == 0 && life_of(schedule->model, span->actor))
			add_link(schedule, chain, activity);
	}
}

/* A kernel's worker that merely passes on what a device has finished is the cause of nothing. */
static bool is_without_work(const struct model *model, const struct span *span)
{
	return span->state == SPAN_BLOCKED &&
	       (!span->reason || g_str_equal(model_text(model, span->reason), REASON_IDLE));
}

static void follow(struct schedule *schedule, struct chain *chain, const struct activity *activity)
{
	const struct span *span = &activity->link.span;
	uint32_t waker = waking_thread(schedule->model, span);

	add_link(schedule, chain, activity);
	if (span->state == SPAN_READY)
		add_holders(schedule, chain, activity);
	if (span->state != SPAN_BLOCKED || !waker || chain->links->len == MOST_LINKS)
		return;
	AUTO(activities) *meanwhile =
		list_activities(schedule, life_of(schedule->model, waker), activity->pieces);
	const struct activity *longest = (const struct activity *)meanwhile->all->data;

	if (meanwhile->all->len && !is_without_work(schedule->model, &longest->link.span))
		follow(schedule, chain, longest);
}

struct chain *chain_follow(struct schedule *schedule, const struct span *span)
{
	struct chain *chain = g_new(struct chain, 1);
	AUTO(activities) *first = activities_new();

	*chain = (struct chain){ schedule_wait_around(schedule, span),
				 g_array_new(false, false, sizeof(struct link)),
				 g_array_new(false, false, sizeof(struct holder)) };
	activities_add(first, schedule->model, *span, 0);
	follow(schedule, chain, &g_array_index(first->all, struct activity, 0));
	return chain;
}

void chain_free(struct chain *chain)
{
	g_array_unref(chain->links);
	g_array_unref(chain->holders);
	g_free(chain);
}
