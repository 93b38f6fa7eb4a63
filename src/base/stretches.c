#include "base/stretches.h"

#include "base/sorted.h"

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

bool stretches_hold(const GArray *stretches, int64_t time_ns)
{
	const struct time_range *next = stretches_next(stretches, time_ns);

	return next && next->from_ns <= time_ns;
}

int64_t stretches_within(const GArray *stretches, struct time_range range)
{
	int64_t total_ns = 0;

	for (const struct time_range *next;
	     range.from_ns < range.to_ns && (next = stretches_next(stretches, range.from_ns)) &&
	     next->from_ns < range.to_ns;
	     range.from_ns = next->to_ns)
		total_ns += MIN(next->to_ns, range.to_ns) - MAX(next->from_ns, range.from_ns);
	return total_ns;
}

GArray *stretches_between(const GArray *stretches, struct time_range range)
{
	GArray *rest = stretches_new();

	for (unsigned i = 0; i <= stretches->len; i++) {
		const struct time_range *all = (const struct time_range *)stretches->data;
		struct time_range part = { i ? MAX(all[i - 1].to_ns, range.from_ns) : range.from_ns,
					   i < stretches->len ? MIN(all[i].from_ns, range.to_ns)
							      : range.to_ns };

		if (part.from_ns < part.to_ns)
			g_array_append_val(rest, part);
	}
	return rest;
}
