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

int64_t lifetime_duration(const struct model *model, int64_t start_ns, int64_t end_ns)
{
	return MAX(MIN(end_ns, trace_summary(model->trace)->duration_ns) - MAX(start_ns, 0), 0);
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

void resolve_stacks(struct model *model, const struct vector *stacks, size_t count)
{
	const struct code *code = model_code(model);

	for (size_t row = 0; row < count; row++)
		vector_set(stacks, row, code_valid_stack(code, vector_get(stacks, row)));
}
