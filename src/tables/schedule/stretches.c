#include "tables/schedule/stretches.h"

#include "base/sorted.h"
#include "tables/timeline.h"

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct time_range *)a)->from_ns,
		       ((const struct time_range *)b)->from_ns);
}

void stretches_tidy(GArray *stretches)
{
	struct time_range *all = (struct time_range *)stretches->data;
	unsigned kept = 0;

	g_array_sort(stretches, compare_starts);
	for (unsigned i = 0; i < stretches->len; i++) {
		if (kept && all[i].from_ns <= all[kept - 1].to_ns)
			all[kept - 1].to_ns = MAX(all[kept - 1].to_ns, all[i].to_ns);
		else if (all[i].from_ns < all[i].to_ns)
			all[kept++] = all[i];
	}
	g_array_set_size(stretches, kept);
}

const struct time_range *stretches_next(const GArray *stretches, int64_t time_ns)
{
	const struct time_range *all = (const struct time_range *)stretches->data;
	unsigned low = 0;

	for (unsigned high = stretches->len; low < high;) {
		unsigned middle = (low + high) / 2;

		if (all[middle].to_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < stretches->len ? &all[low] : NULL;
}

GArray *stretches_suspended(struct model *model)
{
	AUTO(timeline) *timeline =
		timeline_load(model, &(enum event_kind){ EVENT_CPU_PRESENCE }, 1);
	GArray *stretches = stretches_new();
	struct time_range sleep = { INT64_MAX };

	for (struct moment moment; timeline_next(timeline, &moment);) {
		int64_t change = moment_get(&moment, PRESENCE_CHANGE);

		sleep.to_ns = moment.time_ns;
		if (change == PRESENCE_RESUME)
			g_array_append_val(stretches, sleep);
		if (change == PRESENCE_RESUME || change == PRESENCE_SUSPEND)
			sleep.from_ns = change == PRESENCE_SUSPEND ? moment.time_ns : INT64_MAX;
	}
	stretches_tidy(stretches);
	return stretches;
}
