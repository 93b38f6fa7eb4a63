/* The idle states that CPUs were in, and the frequencies that they ran at. */
#include "base/id_map.h"
#include "tables/catalog.h"
#include "tables/schedule/doubts.h"
#include "trace/pauses.h"
#include "trace/timeline.h"

struct setting {
	int64_t from_ns;
	int64_t cpu;
	int64_t kind;
	int64_t name; /* of an idle state; 0 while the CPU is awake */
	int64_t khz;
};

struct replay {
	struct table *table;
	struct doubts *doubts;
	GArray *pauses;
	GArray *settings;     /* the open ones */
	struct id_map places; /* in `settings`, plus one; by CPU and kind of event */
};

static const struct column columns[] = {
	{ "time_ns", COLUMN_NS, 0 },
	{ "duration_ns", COLUMN_NS, 1, NULL, COLUMN_MEASURE },
	{ "cpu", COLUMN_NUMBER, 2 },
	{ "kind", COLUMN_KEYWORD, 3 },
	{ "name", COLUMN_TEXT, 4 },
	{ "khz", COLUMN_NUMBER, 5 },
	{ 0 },
};

static void end_setting(struct replay *replay, const struct setting *setting, int64_t time_ns)
{
	int64_t doubt_ns = doubts_first(replay->doubts, (uint32_t)setting->cpu, setting->from_ns);
	int64_t from_ns = MAX(setting->from_ns, 0);
	const struct time_range *pause = stretches_next(replay->pauses, from_ns);

	doubt_ns = pause ? MIN(doubt_ns, pause->from_ns) : doubt_ns;

	if ((setting->name || setting->khz > 0) && from_ns < MIN(time_ns, doubt_ns))
		table_append(replay->table, from_ns, MIN(time_ns, doubt_ns) - from_ns, setting->cpu,
			     setting->kind, setting->name, setting->khz);
}

static void change_setting(struct replay *replay, const struct moment *moment)
{
	struct model *model = replay->table->model;
	bool is_idle = moment->kind == EVENT_CPU_IDLE;
	int64_t cpu = moment_get(moment, is_idle ? IDLE_CPU : FREQUENCY_CPU);
	uint32_t place = id_map_get(&replay->places, (uint64_t)cpu, moment->kind);

	if (!place) {
		struct setting first = {
			.cpu = cpu, .kind = model_intern(model, is_idle ? "idle" : "frequency")
		};

		place = g_array_append_val(replay->settings, first)->len;
		id_map_put(&replay->places, (uint64_t)cpu, moment->kind, place);
	}
	struct setting *setting = &g_array_index(replay->settings, struct setting, place - 1);

	end_setting(replay, setting, moment->time_ns);
	setting->from_ns = moment->time_ns;
	setting->name = is_idle ? model_string(model, moment->events, moment->row, IDLE_STATE) : 0;
	setting->khz = is_idle ? NO_VALUE : moment_get(moment, FREQUENCY_KHZ);
}

static void fill(struct table *table, struct time_range range)
{
	static const enum event_kind kinds[] = { EVENT_CPU_IDLE, EVENT_CPU_FREQUENCY };
	AUTO(timeline) *timeline = timeline_load(table->model->trace, kinds, G_N_ELEMENTS(kinds));
	AUTO(doubts) *doubts = doubts_load(table->model);
	g_autoptr(GArray) settings = g_array_new(false, false, sizeof(struct setting));
	g_autoptr(GArray) pauses = trace_list_pauses(table->model->trace);
	struct replay replay = { table, doubts, pauses, settings };

	for (struct moment moment; timeline_next(timeline, &moment);)
		change_setting(&replay, &moment);
	for (unsigned i = 0; i < settings->len; i++)
		end_setting(&replay, &g_array_index(settings, struct setting, i),
			    trace_summary(table->model->trace)->duration_ns);
	id_map_clear(&replay.places);
}

const struct table_type power_table = { "power", "a CPU's stay in an idle state or at a frequency",
					columns, fill, "IDLE_STATES or POWER" };
