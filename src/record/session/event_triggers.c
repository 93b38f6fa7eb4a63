#include "record/session/event_triggers.h"

#include "base/string_pool.h"
#include "trace/logged/open_regions.h"
#include "trace/logged/payload.h"
#include "trace/logged/region_edge.h"

#define CHECK_EVERY_NS (10 * NS_PER_MS)

enum {
	MOST_OPEN_REGIONS = 1 << 16
};

/* A type's string is never dropped, so its id goes on meaning the same. */
struct role {
	const struct event_trigger *of_event; /* this and the next may be NULL */
	const struct event_trigger *of_region;
	bool opens;
	uint32_t region;
};

union start_detail {
	uint64_t whole;
	struct {
		uint32_t tid;
		uint16_t trigger;
	};
};

struct event_triggers {
	const struct trigger_options *options;
	const struct definitions *definitions;
	event_trigger_handler *on_fired;
	void *context;
	GHashTable *roles; /* by type */
	struct string_pool *region_names;
	struct open_regions *open;
	int64_t now_ns;
	int64_t unsure_ns; /* a region that began before this may have ended unseen */
	int64_t paused_ns; /* INT64_MAX unless it is paused */
	bool has_seen[2 * MOST_TRIGGERS];
};

struct event_triggers *event_triggers_new(const struct trigger_options *options,
					  const struct definitions *definitions,
					  event_trigger_handler *on_fired, void *context)
{
	struct event_triggers *triggers = g_new(struct event_triggers, 1);

	*triggers = (struct event_triggers){ options,
					     definitions,
					     on_fired,
					     context,
					     g_hash_table_new_full(NULL, NULL, NULL, g_free),
					     string_pool_new(),
					     open_regions_new(),
					     .paused_ns = INT64_MAX };
	return triggers;
}

void event_triggers_free(struct event_triggers *triggers)
{
	open_regions_free(triggers->open);
	string_pool_free(triggers->region_names);
	g_hash_table_unref(triggers->roles);
	g_free(triggers);
}

static struct role find_role(struct event_triggers *triggers, const char *text)
{
	AUTO(event_type) *type = event_type_parse(text);
	struct region_edge edge = region_edge_of(type);
	g_autofree char *title = event_type_title(type);
	g_autofree char *region = edge.region;
	g_autofree char *whole_name = g_strconcat(type->provider, ":", region, NULL);
	struct role role = { .opens = edge.side == EDGE_OPENS,
			     .region = string_pool_intern(triggers->region_names, whole_name) };

	for (unsigned i = 0; i < triggers->options->event_count; i++) {
		const struct event_trigger *trigger = &triggers->options->events[i];
		const char *name = trigger->limit_ns ? region : title;

		if (!name || !names_event(trigger->name, type->provider, name))
			continue;
		*(trigger->limit_ns ? &role.of_region : &role.of_event) = trigger;
		triggers->has_seen[i] = true;
	}
	return role;
}

/* False once it has fired, or can no longer be judged. */
static bool check_region(const struct event_triggers *triggers, const struct region_start *start,
			 int64_t now_ns)
{
	union start_detail detail = { start->detail };
	const struct event_trigger *trigger = &triggers->options->events[detail.trigger];
	int64_t due_ns = start->time_ns + trigger->limit_ns;

	if (due_ns >= now_ns)
		return true;
	if (start->time_ns >= triggers->unsure_ns && due_ns < triggers->paused_ns)
		triggers->on_fired(triggers->context, due_ns, detail.tid, trigger->name,
				   trigger->limit_ns);
	return false;
}

static void take_event(struct event_triggers *triggers, const int64_t *values, const void *bytes)
{
	void *type = GUINT_TO_POINTER(values[LOGGED_TYPE]);
	struct role *role = g_hash_table_lookup(triggers->roles, type);
	struct region_start start = { values[EVENT_TIME] };
	uint32_t tid = (uint32_t)values[LOGGED_TID];

	if (!role) {
		*(role = g_new(struct role, 1)) = find_role(
			triggers, definitions_text(triggers->definitions, values[LOGGED_TYPE]));
		g_hash_table_insert(triggers->roles, type, role);
	}
	if (role->of_event)
		triggers->on_fired(triggers->context, start.time_ns, tid, role->of_event->name, 0);
	if (!role->of_region)
		return;
	struct payload payload = payload_open(cursor_over(bytes, values[LOGGED_PAYLOAD]),
					      values[LOGGED_HAS_ACTIVITY]);
	struct region_key key = { payload.activity, role->region, tid };
	union start_detail detail = { 0 };

	detail.tid = tid;
	detail.trigger = (uint16_t)(role->of_region - triggers->options->events);
	start.detail = detail.whole;
	if (role->opens && open_regions_count(triggers->open) < MOST_OPEN_REGIONS)
		open_regions_start(triggers->open, key, start);
	else if (!role->opens && open_regions_stop(triggers->open, key, &start))
		check_region(triggers, &start, values[EVENT_TIME]);
}

void event_triggers_observe(struct event_triggers *triggers, enum event_kind kind,
			    const int64_t *values, const void *bytes)
{
	if (kind == EVENT_PROVIDER_EVENT)
		take_event(triggers, values, bytes);
	if (kind == EVENT_PAUSE)
		triggers->paused_ns = values[PAUSE_IS_PAUSED] ? values[EVENT_TIME] : INT64_MAX;
	if ((kind == EVENT_PAUSE && !values[PAUSE_IS_PAUSED]) ||
	    (kind == EVENT_LOSS && values[LOSS_KIND] == LOSS_EVENTS))
		triggers->unsure_ns = MAX(triggers->unsure_ns, values[EVENT_TIME]);
}

static bool keeps_waiting(void *context, struct region_key key, struct region_start *start)
{
	const struct event_triggers *triggers = context;

	return check_region(triggers, start, triggers->now_ns);
}

/* A region that never stops has no event to show it. */
void event_triggers_check(struct event_triggers *triggers, int64_t now_ns)
{
	if (now_ns - triggers->now_ns < CHECK_EVERY_NS)
		return;
	triggers->now_ns = now_ns;
	open_regions_visit(triggers->open, keeps_waiting, triggers);
}

void event_triggers_explain(const struct event_triggers *triggers, GString *lines)
{
	for (unsigned i = 0; i < triggers->options->event_count; i++) {
		const struct event_trigger *trigger = &triggers->options->events[i];
		const char *kind = trigger->limit_ns ? "region" : "event";

		if (!triggers->has_seen[i])
			g_string_append_printf(lines, "warning: --save-on-%s saw no %s '%s'\n",
					       kind, kind, trigger->name);
	}
}
