#include "record/providers/apps.h"

#include "base/clock.h"
#include "record/providers/app.h"
#include "record/providers/app_stack.h"

#define NO_TYPE UINT32_MAX
#define DEFAULT_POOL_BYTES (128 * BYTES_PER_MB)

enum {
	MOST_APPS = 16384,
	EVENTS_AT_ONCE = 1024,
	MOST_TYPES_PER_APP = 1 << 16,
};

/* A lane that has a record for this round. */
struct waiting {
	int64_t time_ns;
	struct app *app;
	struct lane *lane;
};

struct apps {
	struct sink *sink;
	struct known_providers *known;
	uint64_t pool_bytes;
	GPtrArray *all;
	GArray *heap; /* of struct waiting, the earliest first */
	int64_t start_ns;
	int64_t until_ns;
	int64_t horizon_ns;
	bool is_stopped;
	uint64_t losses[AREA_LOSS_COUNT]; /* not yet written */
};

struct apps *apps_new(struct sink *sink, struct known_providers *known, uint64_t pool_bytes)
{
	struct apps *apps = g_new(struct apps, 1);

	*apps = (struct apps){ sink,
			       known,
			       pool_bytes ?: DEFAULT_POOL_BYTES,
			       g_ptr_array_new_with_free_func((GDestroyNotify)app_free),
			       g_array_new(false, false, sizeof(struct waiting)),
			       clock_now_ns(),
			       .horizon_ns = INT64_MAX };
	return apps;
}

void apps_free(struct apps *apps)
{
	g_array_unref(apps->heap);
	g_ptr_array_unref(apps->all);
	g_free(apps);
}

static struct app *app_at(const struct apps *apps, unsigned index)
{
	return apps->all->pdata[index];
}

/* A program has only eight slots, so none is taken in one that has nothing for us. */
static bool has_wanted_provider(const struct apps *apps, const struct area *area)
{
	const GArray *specs = apps->sink->specs;
	bool has_one = false;

	for (unsigned i = 0; i < area_provider_count(area); i++) {
		struct provider_identity identity = area_provider_identity(area, i);

		for (unsigned j = 0; j < specs->len; j++) {
			struct provider_spec *spec = provider_spec_at(specs, j);

			if (provider_spec_names(spec, identity.name, identity.guid))
				has_one = spec->is_found = true;
		}
	}
	return has_one;
}

/* The child of a raw clone() shares its parent's. */
static struct app *find_app(const struct apps *apps, const struct area_file *file)
{
	for (unsigned i = 0; i < apps->all->len; i++)
		if (app_at(apps, i)->file.inode == file->inode && !app_at(apps, i)->has_ended)
			return app_at(apps, i);
	return NULL;
}

static struct error *enable(struct apps *apps, uint32_t pid, uint32_t tid, uint64_t address,
			    struct area_file *file)
{
	TRY(area_file_open(tid, address, file));
	struct app *app = find_app(apps, file);

	if (apps->is_stopped || (!app && !has_wanted_provider(apps, file->area)))
		return NULL;
	if (!app && apps->all->len == MOST_APPS)
		return error_new(ERROR_FAILED, "%d others are, the limit", MOST_APPS);
	if (!app) {
		TRY(app_open(pid, tid, address, apps->pool_bytes, &app));
		g_ptr_array_add(apps->all, app);
	}
	app_apply(app, apps->sink->specs);
	return NULL;
}

/* The program is woken last, so that its next knock finds the answer. */
void apps_answer(struct apps *apps, uint32_t pid, uint32_t tid, uint64_t address, uint64_t knock)
{
	struct area_file file = { -1 };
	AUTO(error) *error = enable(apps, pid, tid, address, &file);

	if (error && error->kind != ERROR_NOT_FOUND)
		sink_note_trouble(
			apps->sink,
			error_wrap(take(error), "the events of process %u are not recorded", pid));
	if (knock)
		probes_note_answer(apps->sink->probes, knock);
	if (file.area)
		area_announce_change(file.area);
	area_file_close(&file);
}

void apps_look_into(struct apps *apps, uint32_t pid)
{
	g_autoptr(GArray) addresses = area_file_list_addresses(pid);

	for (unsigned i = 0; i < addresses->len; i++)
		apps_answer(apps, pid, pid, g_array_index(addresses, uint64_t, i), 0);
}

void apps_note_end(struct apps *apps, uint32_t pid)
{
	for (unsigned i = 0; i < apps->all->len; i++)
		app_at(apps, i)->has_ended |= app_at(apps, i)->pid == pid;
}

void apps_apply(struct apps *apps)
{
	for (unsigned i = 0; i < apps->all->len; i++) {
		app_apply(app_at(apps, i), apps->is_stopped ? NULL : apps->sink->specs);
		area_announce_change(app_at(apps, i)->file.area);
	}
}

void apps_stop(struct apps *apps)
{
	apps->is_stopped = true;
	apps_apply(apps);
}

static inline void sift_down(GArray *heap, unsigned place)
{
	struct waiting *all = (struct waiting *)heap->data;

	for (unsigned child; (child = 2 * place + 1) < heap->len; place = child) {
		child += child + 1 < heap->len && all[child + 1].time_ns < all[child].time_ns;
		if (all[place].time_ns <= all[child].time_ns)
			return;
		struct waiting later = all[place];

		all[place] = all[child];
		all[child] = later;
	}
}

/* Sets the time of the lane's next record, and says whether that is for this round. */
static inline bool look_ahead(struct apps *apps, struct waiting *waiting)
{
	struct app *app = waiting->app;
	enum lane_state state = lane_peek(waiting->lane, app->has_ended || apps->is_stopped);

	/* Behind it may be the start of a region whose stop is in another lane. */
	if (state == LANE_BEING_WRITTEN)
		app->horizon_ns = MIN(app->horizon_ns, waiting->time_ns);
	if (state != LANE_HAS_RECORD)
		return false;
	int64_t time_ns =
		(int64_t)((uint64_t)waiting->lane->record.time_ns - (uint64_t)app->clock_offset_ns);

	if (time_ns > apps->until_ns && time_ns <= clock_now_ns())
		return false;
	waiting->time_ns = CLAMP(time_ns, apps->start_ns, apps->until_ns);
	return true;
}

/* Takes off the top of the heap the lanes that must wait. */
static inline void settle_top(struct apps *apps, bool is_ready)
{
	struct waiting *top = (struct waiting *)apps->heap->data;

	while (apps->heap->len) {
		if (!is_ready)
			g_array_remove_index_fast(apps->heap, 0);
		if (apps->heap->len > 1)
			sift_down(apps->heap, 0);
		if (!apps->heap->len || top->time_ns <= top->app->horizon_ns)
			return;
		is_ready = false;
	}
}

void apps_begin_round(struct apps *apps, int64_t until_ns)
{
	int64_t before_ns = MIN(apps->until_ns, apps->horizon_ns);

	apps->until_ns = MAX(until_ns, apps->start_ns);
	g_array_set_size(apps->heap, 0);
	for (unsigned i = 0; i < apps->all->len; i++) {
		struct app *app = app_at(apps, i);

		if (app_beat(app, until_ns) && !apps->is_stopped)
			app_apply(app, apps->sink->specs);
		app->horizon_ns = INT64_MAX;
		for (struct lane *lane = app->lanes; lane < app->lanes + app->lane_count; lane++) {
			struct waiting waiting = { before_ns, app, lane };

			lane_begin_round(lane);
			lane->known.type = 0; /* a tid may since have gone to another thread */
			if (look_ahead(apps, &waiting))
				g_array_append_val(apps->heap, waiting);
		}
	}
	for (unsigned place = apps->heap->len / 2; place-- > 0;)
		sift_down(apps->heap, place);
	settle_top(apps, true);
}

int64_t apps_next_ns(const struct apps *apps)
{
	return apps->heap->len ? g_array_index(apps->heap, struct waiting, 0).time_ns : INT64_MAX;
}

/* It is written again from its parsed form, so the trace holds nothing but sound types. */
static uint32_t define_type(struct apps *apps, struct app *app, const struct area_record *record)
{
	bool has_room = app->types.count < MOST_TYPES_PER_APP;
	g_autofree char *text = has_room ? app_read_type(app, record) : NULL;
	AUTO(event_type) *type =
		text ? known_providers_complete(apps->known, event_type_parse(text)) : NULL;
	uint32_t id = (type ? sink_define(apps->sink, type) : 0) ?: NO_TYPE;

	if (has_room)
		id_map_put(&app->types, record->type, record->provider, id);
	return id;
}

/* True if the type is new. */
static __attribute__((noinline)) bool look_up(struct apps *apps, struct app *app, struct lane *lane)
{
	const struct area_record *record = &lane->record;
	uint32_t type = id_map_get(&app->types, record->type, record->provider);

	lane->known = (struct known_record){ record->tid, record->type, record->provider,
					     thread_ids_of_inner(apps->sink->thread_ids, app->pid,
								 record->tid),
					     type ?: define_type(apps, app, record) };
	return !type;
}

/* True if it took long. */
static bool write_record(struct apps *apps, const struct waiting *waiting)
{
	struct lane *lane = waiting->lane;
	const struct area_record *record = &lane->record;
	struct cursor rest = lane->rest;
	bool has_activity = record->parts & AREA_PART_ACTIVITY;
	size_t size = record->payload_bytes + (has_activity ? 2 * sizeof(struct guid) : 0);
	const uint8_t *payload = cursor_bytes(&rest, area_padded(size));
	bool took_long = false;

	if (pauses_hold(apps->sink->pauses, waiting->time_ns))
		return false;
	if (record->tid != lane->known.inner_tid || record->type != lane->known.type_offset ||
	    record->provider != lane->known.provider || !lane->known.type)
		took_long = look_up(apps, waiting->app, lane);
	if (!payload || lane->known.type == NO_TYPE) {
		apps->losses[AREA_LOST_EVENTS]++;
		return took_long;
	}
	int64_t values[] = {
		[EVENT_TIME] = waiting->time_ns,
		[LOGGED_CPU] = record->cpu,
		[LOGGED_TID] = lane->known.tid,
		[LOGGED_STACK] =
			record->parts & AREA_PART_LOST_STACK ? STACK_CUT_LOST : STACK_NO_USER,
		[LOGGED_TYPE] = lane->known.type,
		[LOGGED_PAYLOAD] = (int64_t)size,
		[LOGGED_HAS_ACTIVITY] = has_activity,
	};

	if (record->parts & AREA_PART_STACK) {
		values[LOGGED_STACK] = app_stack_write(
			apps->sink,
			&(struct event_record){ (uint64_t)waiting->time_ns, waiting->app->pid,
						lane->known.tid, record->cpu },
			rest);
		took_long = true;
	}
	trace_write_with_bytes(apps->sink->writer, EVENT_PROVIDER_EVENT, values, payload);
	return took_long;
}

int64_t apps_write_some(struct apps *apps, int64_t until_ns)
{
	struct waiting *top = (struct waiting *)apps->heap->data;

	for (unsigned count = 1;; count++) {
		int64_t time_ns = top->time_ns;
		bool took_long = write_record(apps, top);

		lane_step(top->lane);
		settle_top(apps, look_ahead(apps, top));
		if (took_long || count == EVENTS_AT_ONCE || !apps->heap->len ||
		    top->time_ns > until_ns)
			return time_ns;
	}
}

static void gather_losses(struct apps *apps, struct app *app)
{
	for (enum area_loss loss = 0; loss < AREA_LOSS_COUNT; loss++)
		apps->losses[loss] += app_take_losses(app, loss);
}

bool apps_end_round(struct apps *apps)
{
	bool is_busy = false;

	g_array_set_size(apps->heap, 0);
	apps->horizon_ns = INT64_MAX;
	for (unsigned i = apps->all->len; i-- > 0;) {
		struct app *app = app_at(apps, i);
		bool is_done = app->has_ended;

		apps->horizon_ns = MIN(apps->horizon_ns, app->horizon_ns);
		for (struct lane *lane = app->lanes; lane < app->lanes + app->lane_count; lane++) {
			is_busy |= lane_end_round(lane);
			is_done &= lane->position == lane->head;
		}
		if (is_done) {
			gather_losses(apps, app);
			g_ptr_array_remove_index_fast(apps->all, i);
		}
	}
	return is_busy || apps->horizon_ns != INT64_MAX;
}

int64_t apps_horizon_ns(const struct apps *apps)
{
	return apps->horizon_ns;
}

void apps_write_losses(struct apps *apps, int64_t now_ns)
{
	static const enum loss_kind kinds[AREA_LOSS_COUNT] = {
		[AREA_LOST_EVENTS] = LOSS_EVENTS,
		[AREA_LOST_STACKS] = LOSS_STACKS,
		[AREA_OVERSIZED] = LOSS_OVERSIZED,
	};

	for (unsigned i = 0; i < apps->all->len; i++)
		gather_losses(apps, app_at(apps, i));
	for (enum area_loss loss = 0; loss < AREA_LOSS_COUNT; apps->losses[loss++] = 0)
		if (apps->losses[loss])
			trace_write(apps->sink->writer, EVENT_LOSS,
				    now_ns, [LOSS_KIND] = kinds[loss],
				    [LOSS_COUNT] = (int64_t)apps->losses[loss]);
}

unsigned apps_ask_for_state(struct apps *apps, const GArray *specs)
{
	unsigned asked = 0;

	for (unsigned i = 0; i < apps->all->len; i++)
		asked += app_ask_for_state(app_at(apps, i), specs);
	return asked;
}

unsigned apps_count_unanswered(const struct apps *apps)
{
	unsigned unanswered = 0;

	for (unsigned i = 0; i < apps->all->len; i++)
		unanswered += app_count_unanswered(app_at(apps, i));
	return unanswered;
}
