#include "tables/schedule/doubts.h"

#include "base/stretches.h"

struct doubts {
	GArray *anywhere;
	GArray *everywhere; /* what the file's own damage leaves in doubt */
	GHashTable *by_cpu;
};

static void tidy(void *cpu, void *stretches, void *unused)
{
	stretches_tidy(stretches);
}

struct doubts *doubts_load(struct model *model)
{
	AUTO(events) *gaps = trace_read(model->trace, EVENT_GAP, ALL_TIME);
	struct doubts *doubts = g_new(struct doubts, 1);

	doubts->everywhere = stretches_new();
	trace_list_missing_times(model->trace, EVENT_SWITCH, doubts->everywhere);
	doubts->anywhere = g_array_copy(doubts->everywhere);
	doubts->by_cpu = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	for (size_t row = 0; row < gaps->count; row++) {
		void *cpu = GUINT_TO_POINTER(events_get(gaps, row, GAP_CPU));
		struct time_range gap = { events_get(gaps, row, EVENT_TIME) };

		gap.to_ns =
			gap.from_ns + CLAMP(events_get(gaps, row, GAP_DURATION), 1, INT64_MAX / 2);
		if (!g_hash_table_contains(doubts->by_cpu, cpu))
			g_hash_table_insert(doubts->by_cpu, cpu, stretches_new());
		g_array_append_val(g_hash_table_lookup(doubts->by_cpu, cpu), gap);
		g_array_append_val(doubts->anywhere, gap);
	}
	stretches_tidy(doubts->everywhere);
	stretches_tidy(doubts->anywhere);
	g_hash_table_foreach(doubts->by_cpu, tidy, NULL);
	return doubts;
}

void doubts_free(struct doubts *doubts)
{
	g_array_unref(doubts->anywhere);
	g_array_unref(doubts->everywhere);
	g_hash_table_unref(doubts->by_cpu);
	g_free(doubts);
}

static int64_t first_in(const GArray *stretches, int64_t from_ns)
{
	const struct time_range *next = stretches ? stretches_next(stretches, from_ns) : NULL;

	return next ? MAX(next->from_ns, from_ns) : INT64_MAX;
}

int64_t doubts_first(const struct doubts *doubts, uint32_t cpu, int64_t from_ns)
{
	if (!doubts->anywhere->len)
		return INT64_MAX;
	if (cpu == ANY_CPU)
		return first_in(doubts->anywhere, from_ns);
	int64_t own_ns =
		first_in(g_hash_table_lookup(doubts->by_cpu, GUINT_TO_POINTER(cpu)), from_ns);
	int64_t shared_ns = first_in(doubts->everywhere, from_ns);

	return MIN(own_ns, shared_ns);
}
