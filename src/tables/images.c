#include "tables/actors.h"
#include "tables/catalog.h"
#include "tables/code.h"
#include "tables/edge_stacks.h"
#include "trace/timeline.h"

enum {
	RUN = LIFETIME_VECTOR_COUNT,
	PROCESS,
	MODULE,
	ADDRESS,
	SIZE,
	MODULE_ADDRESS,
	IS_DELETED,
	EDGES
};

struct image {
	int64_t start_ns;
	int64_t end_ns;
	int64_t run;
	int64_t process;
	int64_t module;
	int64_t address;
	int64_t size;
	int64_t module_address;
	bool is_deleted;
	struct edges edges;
};

struct replay {
	struct model *model;
	GArray *images;
	struct id_map loaded; /* by address and pid: an index in `images`, plus one */
};

static int64_t run_pid(const struct model *model, int64_t run)
{
	return actors_run(model->actors, run)->pid;
}

static int64_t run_process_start(const struct model *model, int64_t run)
{
	return actors_run(model->actors, run)->process_start_ns;
}

static int64_t module_name(const struct model *model, int64_t module)
{
	return code_module(model->code, module)->name;
}

static int64_t module_file(const struct model *model, int64_t module)
{
	return code_module(model->code, module)->path;
}

static int64_t module_build_id(const struct model *model, int64_t module)
{
	return code_module(model->code, module)->build_id;
}

static const struct column columns[] = {
	LIFETIME_COLUMNS,
	{ "process", COLUMN_TEXT, PROCESS },
	{ "pid", COLUMN_NUMBER, RUN, run_pid },
	{ "process_start_ns", COLUMN_NS, RUN, run_process_start, COLUMN_DETAIL },
	{ "module", COLUMN_TEXT, MODULE, module_name, COLUMN_DETAIL },
	{ "address", COLUMN_ADDRESS, ADDRESS },
	{ "size", COLUMN_NUMBER, SIZE },
	{ "module_address", COLUMN_ADDRESS, MODULE_ADDRESS, NULL, COLUMN_DETAIL },
	{ "build_id", COLUMN_TEXT, MODULE, module_build_id, COLUMN_DETAIL },
	{ "deleted", COLUMN_BOOLEAN, IS_DELETED },
	{ "file", COLUMN_TEXT, MODULE, module_file },
	EDGE_COLUMNS(EDGES),
	{ "module_id", COLUMN_NUMBER, MODULE, NULL, COLUMN_INTERNAL },
	{ 0 },
};

static void note_stack(struct replay *replay, const struct moment *moment)
{
	int64_t edge = moment_get(moment, LIFETIME_STACK_EDGE);
	uint32_t place =
		id_map_get(&replay->loaded, (uint64_t)moment_get(moment, LIFETIME_STACK_START),
			   (uint32_t)moment_get(moment, LIFETIME_STACK_SUBJECT));

	if (place && (edge == IMAGE_LOADED || edge == IMAGE_UNLOADED))
		edges_note(&g_array_index(replay->images, struct image, place - 1).edges,
			   replay->model, moment, edge == IMAGE_UNLOADED);
}

static void replay_moment(void *context, const struct moment *moment)
{
	struct replay *replay = context;

	if (moment->kind == EVENT_LIFETIME_STACK) {
		note_stack(replay, moment);
		return;
	}
	uint32_t pid = (uint32_t)moment_get(moment, IMAGE_PID);
	uint64_t address = (uint64_t)moment_get(moment, IMAGE_START);
	uint32_t before = id_map_get(&replay->loaded, address, pid);

	if (before) {
		struct image *unloaded = &g_array_index(replay->images, struct image, before - 1);

		unloaded->end_ns = MIN(unloaded->end_ns, moment->time_ns);
	}
	if (moment->kind == EVENT_IMAGE_UNLOAD)
		return;
	int64_t module = moment_get(moment, IMAGE_MODULE);
	struct image image = {
		.start_ns = moment->time_ns,
		.run = actors_run_at(replay->model->actors, pid, moment->time_ns),
		.module = module < replay->model->code->modules->len ? module : 0,
		.address = (int64_t)address,
		.size = moment_get(moment, IMAGE_SIZE),
		.module_address = moment_get(moment, IMAGE_MODULE_ADDRESS),
		.is_deleted = moment_get(moment, IMAGE_IS_DELETED),
	};
	const struct program_run *run = actors_run(replay->model->actors, image.run);
	bool is_before_exec = image.start_ns < run->exec_ns;

	/* An exec or an exit unmaps everything. */
	image.end_ns = is_before_exec ? run->exec_ns : run->end_ns;
	image.process = is_before_exec && run->forked_name ? run->forked_name : run->name;
	g_array_append_val(replay->images, image);
	id_map_put(&replay->loaded, address, pid, replay->images->len);
}

static void fill(struct table *table, struct time_range range)
{
	static const enum event_kind kinds[] = { EVENT_IMAGE_UNLOAD, EVENT_IMAGE_LOAD,
						 EVENT_LIFETIME_STACK };
	g_autoptr(GArray) images = g_array_new(false, false, sizeof(struct image));
	struct replay replay = { table->model, images };

	model_actors(table->model);
	model_code(table->model);
	timeline_replay(table->model->trace, kinds, G_N_ELEMENTS(kinds), replay_moment, &replay);
	id_map_clear(&replay.loaded);
	for (unsigned i = 0; i < images->len; i++) {
		const struct image *image = &g_array_index(images, struct image, i);

		if (image->end_ns >= 0)
			table_append(table,
				     LIFETIME_VALUES(table->model, image->start_ns, image->end_ns),
				     image->run, image->process, image->module, image->address,
				     image->size, image->module_address, image->is_deleted,
				     EDGE_VALUES(&image->edges));
	}
}

const struct table_type images_table = { "images", "a mapping of a binary's code in a process",
					 columns, fill };
