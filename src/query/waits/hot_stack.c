#include "query/waits/hot_stack.h"

#include "query/waits/tracks.h"
#include "tables/code.h"
#include "tables/schedule/spans.h"
#include "trace/pauses.h"

struct tally {
	struct id_map counts; /* of samples, by each path that they go through */
	struct id_map stacks; /* by path, one that has it */
	uint32_t total;
};

static void tally_sample(struct tally *tally, const struct code *code, uint32_t stack)
{
	tally->total++;
	for (; stack >= STACK_FIRST_ID; stack = code_stack(code, stack)->parent) {
		uint32_t path = code_stack(code, stack)->path;

		id_map_put(&tally->counts, path, 0, id_map_get(&tally->counts, path, 0) + 1);
		id_map_put(&tally->stacks, path, 0, stack);
	}
}

/*
 * Those that most samples go through are one line of calls, and a path's id is above its caller's.
 */
static uint32_t deepest_of_majority(const struct tally *tally, const struct code *code)
{
	for (uint32_t path = code->paths->len; tally->total && path-- > STACK_FIRST_ID;)
		if (id_map_get(&tally->counts, path, 0) > tally->total / 2)
			return id_map_get(&tally->stacks, path, 0);
	return 0;
}

uint32_t hot_stack_during(const struct table *samples, uint32_t life, const GArray *windows)
{
	const struct model *model = samples->model;
	g_autoptr(GArray) times = stretches_new();
	struct tally tally = { 0 };

	for (unsigned i = 0; i < windows->len; i++) {
		const struct span *window = &g_array_index(windows, struct span, i);

		g_array_append_vals(times, &(struct time_range){ window->from_ns, window->to_ns },
				    1);
	}
	stretches_tidy(times);
	for (size_t row = 0; life && row < samples->row_count; row++) {
		if (life_of(model, vector_get(&samples->vectors[SAMPLE_TID], row)) != life)
			continue;
		int64_t time_ns = vector_get(&samples->vectors[EVENT_TIME], row);
		const struct time_range *stretch = stretches_next(times, time_ns);

		if (stretch && stretch->from_ns <= time_ns)
			tally_sample(&tally, model->code,
				     (uint32_t)vector_get(&samples->vectors[SAMPLE_STACK], row));
	}
	uint32_t hottest = deepest_of_majority(&tally, model->code);

	id_map_clear(&tally.counts);
	id_map_clear(&tally.stacks);
	return hottest;
}
