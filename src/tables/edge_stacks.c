#include "tables/edge_stacks.h"

#include "tables/actors.h"
#include "tables/code.h"

struct edge_stacks {
	struct model *model;
	enum lifetime_edge start;
	enum lifetime_edge end;
	struct edges *by_subject;
};

void edges_note(struct edges *edges, struct model *model, const struct moment *moment, bool is_end)
{
	edges->stacks[is_end] =
		code_valid_stack(model_code(model), moment_get(moment, LIFETIME_STACK_STACK));
	edges->actors[is_end] =
		actors_thread_at(model_actors(model),
				 (uint32_t)moment_get(moment, LIFETIME_STACK_TID), moment->time_ns);
}

static void note_moment(void *context, const struct moment *moment)
{
	struct edge_stacks *stacks = context;
	struct actors *actors = stacks->model->actors;
	int64_t edge = moment_get(moment, LIFETIME_STACK_EDGE);
	uint32_t id = (uint32_t)moment_get(moment, LIFETIME_STACK_SUBJECT);

	if (edge != stacks->start && edge != stacks->end)
		return;
	uint32_t thread = actors_thread_at(actors, id, moment->time_ns);
	uint32_t subject = stacks->start == PROCESS_CREATED
				   ? actors_run_at(actors, id, moment->time_ns)
				   : actors_get(actors, thread)->life;

	edges_note(&stacks->by_subject[subject], stacks->model, moment, edge == stacks->end);
}

struct edge_stacks *edge_stacks_load(struct model *model, enum lifetime_edge start,
				     enum lifetime_edge end)
{
	const struct actors *actors = model_actors(model);
	struct edge_stacks *stacks = g_new(struct edge_stacks, 1);

	*stacks = (struct edge_stacks){ model, start, end,
					g_new0(struct edges,
					       MAX(actors->runs->len, actors->threads->len + 1)) };
	model_code(model);
	timeline_replay(model->trace, &(enum event_kind){ EVENT_LIFETIME_STACK }, 1, note_moment,
			stacks);
	return stacks;
}

void edge_stacks_free(struct edge_stacks *stacks)
{
	g_free(stacks->by_subject);
	g_free(stacks);
}

const struct edges *edge_stacks_of(const struct edge_stacks *stacks, uint32_t subject)
{
	return &stacks->by_subject[subject];
}
