#include "tables/timeline.h"

#include "base/sorted.h"

static int compare_moments(const void *a, const void *b)
{
	return COMPARE(((const struct moment *)a)->time_ns, ((const struct moment *)b)->time_ns);
}

void timeline_replay(struct model *model, const enum event_kind *kinds, size_t kind_count,
		     moment_handler *handle, void *context)
{
	g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)events_free);
	g_autoptr(GArray) moments = g_array_new(false, false, sizeof(struct moment));

	for (size_t i = 0; i < kind_count; i++) {
		struct events *events = trace_read(model->trace, kinds[i], ALL_TIME);

		g_ptr_array_add(loaded, events);
		for (size_t row = 0; row < events->count; row++) {
			struct moment moment = { events_get(events, row, EVENT_TIME), kinds[i],
						 events, row };

			g_array_append_val(moments, moment);
		}
	}
	g_array_sort(moments, compare_moments); /* which is stable */
	for (unsigned i = 0; i < moments->len; i++)
		handle(context, &g_array_index(moments, struct moment, i));
}
