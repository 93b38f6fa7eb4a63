#include "trace/module_uses.h"

#include "base/id_map.h"

static void map_frames(struct trace *trace, uint32_t module_count, struct id_map *frame_modules)
{
	AUTO(events) *frames = trace_read(trace, EVENT_FRAME, ALL_TIME);

	for (size_t row = 0; row < frames->count; row++) {
		int64_t module = events_get(frames, row, FRAME_MODULE);

		if (module && module < module_count)
			id_map_put(frame_modules, (uint64_t)events_get(frames, row, DEFINITION_ID),
				   0, (uint32_t)module);
	}
}

static void count_stacks(struct trace *trace, const struct id_map *frame_modules,
			 struct id_map *stack_modules, struct module_use *uses)
{
	AUTO(events) *stacks = trace_read(trace, EVENT_STACK, ALL_TIME);

	for (size_t row = 0; row < stacks->count; row++) {
		uint32_t module = id_map_get(frame_modules,
					     (uint64_t)events_get(stacks, row, STACK_FRAME), 0);

		uses[module].stacks++;
		if (module)
			id_map_put(stack_modules, (uint64_t)events_get(stacks, row, DEFINITION_ID),
				   0, module);
	}
}

static void count_samples(struct trace *trace, struct time_range range,
			  const struct id_map *stack_modules, struct module_use *uses)
{
	AUTO(events) *samples = trace_read(trace, EVENT_SAMPLE, range);

	for (size_t row = 0; row < samples->count; row++) {
		int64_t time_ns = events_get(samples, row, EVENT_TIME);
		uint64_t stack = (uint64_t)events_get(samples, row, SAMPLE_STACK);

		if (time_ns >= range.from_ns && time_ns < range.to_ns)
			uses[id_map_get(stack_modules, stack, 0)].samples++;
	}
}

static void find_fixed_starts(struct trace *trace, uint32_t module_count, struct module_use *uses)
{
	AUTO(events) *loads = trace_read(trace, EVENT_IMAGE_LOAD, ALL_TIME);

	for (size_t row = 0; row < loads->count; row++) {
		int64_t module = events_get(loads, row, IMAGE_MODULE);
		uint64_t start = (uint64_t)events_get(loads, row, IMAGE_START);

		if (module < module_count &&
		    start == (uint64_t)events_get(loads, row, IMAGE_MODULE_ADDRESS))
			uses[module].fixed_start = MIN(uses[module].fixed_start ?: start, start);
	}
}

struct module_use *module_uses_measure(struct trace *trace, uint32_t module_count,
				       struct time_range range)
{
	struct module_use *uses = g_new0(struct module_use, MAX(module_count, 1));
	AUTO_ID_MAP frame_modules = { 0 };
	AUTO_ID_MAP stack_modules = { 0 };

	map_frames(trace, module_count, &frame_modules);
	count_stacks(trace, &frame_modules, &stack_modules, uses);
	count_samples(trace, range, &stack_modules, uses);
	find_fixed_starts(trace, module_count, uses);
	return uses;
}
