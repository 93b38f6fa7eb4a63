#include "tables/columns.h"

#include "tables/actors.h"
#include "tables/code.h"

int64_t actor_process(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->process_name;
}

int64_t actor_pid(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->pid;
}

int64_t actor_thread(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->thread_name;
}

int64_t actor_tid(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->tid;
}

int64_t actor_process_start(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->process_start_ns;
}

int64_t waker_pid(const struct model *model, int64_t actor)
{
	return actor_tid(model, actor) ? actor_pid(model, actor) : NO_VALUE;
}

int64_t waker_tid(const struct model *model, int64_t actor)
{
	return actor_tid(model, actor) ?: NO_VALUE;
}

int64_t waker_has_signalled(const struct model *model, int64_t actor)
{
	return actors_get(model->actors, actor)->signal != PENDING_NOTHING;
}

int64_t stack_path(const struct model *model, int64_t stack)
{
	return code_stack(model->code, stack)->path;
}

int64_t stack_root(const struct model *model, int64_t stack)
{
	return code_stack(model->code, stack)->root;
}

int64_t stack_end(const struct model *model, int64_t stack)
{
	return model->code->end_names[code_stack(model->code, stack)->root];
}

int64_t stack_outermost_module(const struct model *model, int64_t stack)
{
	return code_frame(model->code, code_stack(model->code, stack)->outermost_frame)->module;
}

int64_t stack_guessed_module(const struct model *model, int64_t stack)
{
	return code_stack(model->code, stack)->guessed_module;
}

int64_t stack_leaf_function_id(const struct model *model, int64_t stack)
{
	return code_level(model->code, code_leaf(model->code, stack)->first_level)->function;
}

int64_t stack_leaf_module(const struct model *model, int64_t stack)
{
	return code_function(model->code, stack_leaf_function_id(model, stack))->module_name;
}

int64_t stack_leaf_function(const struct model *model, int64_t stack)
{
	return code_function(model->code, stack_leaf_function_id(model, stack))->name;
}

int64_t optional_cpu(const struct model *model, int64_t cpu)
{
	return cpu == NO_CPU ? NO_VALUE : cpu;
}

int64_t lifetime_duration(const struct model *model, int64_t start_ns, int64_t end_ns)
{
	return MAX(MIN(end_ns, trace_summary(model->trace)->duration_ns) - MAX(start_ns, 0), 0);
}

int64_t actor_last_name(const struct model *model, int64_t index)
{
	const struct actor *actor = actors_get(model->actors, index);
	const struct thread_life *life = actors_life(model->actors, index);
	const struct actor *last = life ? actors_get(model->actors, life->actor) : actor;

	/* One that went on to exec is renamed for the new program first. */
	return last->process_name == actor->process_name ? last->thread_name : actor->thread_name;
}

void name_threads_by_last_name(struct table *table)
{
	table->columns[table_column(table, "thread") - table->columns].derive = actor_last_name;
}

void resolve_actors(struct model *model, const struct vector *times, const struct vector *tids,
		    size_t count)
{
	struct actors *actors = model_actors(model);

	for (size_t row = 0; row < count; row++)
		vector_set(tids, row,
			   actors_thread_at(actors, (uint32_t)vector_get(tids, row),
					    vector_get(times, row)));
}

static uint32_t find_waker(struct model *model, const struct events *wakes, size_t row)
{
	struct actors *actors = model_actors(model);
	int64_t source = events_get(wakes, row, WAKE_SOURCE);
	uint32_t name = model_string(model, wakes, row, WAKE_WAKER_NAME);
	uint32_t thread =
		source == SOURCE_INTERRUPT
			? NOBODY
			: actors_thread_at(actors, (uint32_t)events_get(wakes, row, WAKE_WAKER_TID),
					   events_get(wakes, row, EVENT_TIME));

	if (source == SOURCE_THREAD)
		return name ? actors_named_waker(actors, name, false, NOBODY) : thread;
	return actors_named_waker(actors, name, true, thread);
}

uint32_t resolve_waker(struct model *model, const struct events *wakes, size_t row)
{
	uint32_t waker = find_waker(model, wakes, row);
	enum pending_signal signal = MIN(events_get(wakes, row, WAKE_SIGNAL), PENDING_KILL);

	return signal ? actors_signalling(model->actors, waker, signal) : waker;
}

void resolve_strings(struct model *model, const struct events *events, unsigned field)
{
	for (size_t row = 0; row < events->count; row++)
		vector_set(&events->fields[field], row, model_string(model, events, row, field));
}

void resolve_stacks(struct model *model, const struct vector *stacks, size_t count)
{
	const struct code *code = model_code(model);

	for (size_t row = 0; row < count; row++)
		vector_set(stacks, row, code_valid_stack(code, vector_get(stacks, row)));
}
