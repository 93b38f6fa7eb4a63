#include "query/waits/awaited_files.h"

#include "query/rows.h"
#include "tables/actors.h"
#include "tables/catalog.h"
#include "trace/reasons.h"

/* No thread blocks and runs again in less, and most calls are shorter. */
#define SHORTEST_WAIT_NS (2 * NS_PER_US)

enum evidence {
	IS_CALL_OR_FAULT,
	IS_TRANSFER,
	IS_RING_REQUEST, /* the thread may have been waiting for anything else meanwhile */
};

struct operation {
	int64_t from_ns;
	int64_t to_ns;
	struct awaited_file what;
	enum evidence evidence;
};

struct awaited_files {
	const struct model *model;
	GHashTable *by_tid; /* arrays of struct operation */
};

struct awaited_files *awaited_files_load(struct model *model)
{
	struct awaited_files *files = g_new(struct awaited_files, 1);
	AUTO(table) *io = table_load(model, &io_table, ALL_TIME);
	const struct column *time = table_column(io, "time_ns");
	const struct column *duration = table_column(io, "duration_ns");
	const struct column *tid = table_column(io, "tid");
	const struct column *op = table_column(io, "op");
	const struct column *file = table_column(io, "file");
	const struct column *source = table_column(io, "source");
	const struct column *call = table_column(io, "call");
	int64_t disk = model_intern(model, "disk");

	*files = (struct awaited_files){
		model, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)
	};
	for (size_t row = 0; row < io->row_count; row++) {
		if (table_get(io, row, duration) < SHORTEST_WAIT_NS)
			continue;
		void *key = GSIZE_TO_POINTER(table_get(io, row, tid));
		bool is_transfer = table_get(io, row, source) == disk;
		const char *op_name = model_text(model, table_get(io, row, op));
		struct operation operation = {
			table_get(io, row, time),
			sum_add(table_get(io, row, time), table_get(io, row, duration)),
			{ (uint32_t)(is_transfer ? model_intern(model, op_name + strlen("disk_"))
						 : table_get(io, row, op)),
			  (uint32_t)table_get(io, row, file) },
			is_transfer ? IS_TRANSFER
			: g_str_has_prefix(model_text(model, table_get(io, row, call)), "io_uring:")
				? IS_RING_REQUEST
				: IS_CALL_OR_FAULT,
		};

		if (!g_hash_table_contains(files->by_tid, key))
			g_hash_table_insert(files->by_tid, key,
					    g_array_new(false, false, sizeof(operation)));
		g_array_append_val((GArray *)g_hash_table_lookup(files->by_tid, key), operation);
	}
	return files;
}

void awaited_files_free(struct awaited_files *files)
{
	g_hash_table_unref(files->by_tid);
	g_free(files);
}

static bool explains(const struct operation *operation, const struct span *wait, const char *reason)
{
	bool is_for_disk = g_str_equal(reason, REASON_DISK) || g_str_equal(reason, REASON_FAULT);

	if (operation->evidence == IS_TRANSFER)
		return is_for_disk && operation->to_ns > wait->from_ns &&
		       operation->to_ns <= wait->to_ns;
	return operation->from_ns <= wait->from_ns && operation->to_ns >= wait->to_ns &&
	       (operation->evidence == IS_CALL_OR_FAULT || is_for_disk ||
		g_str_equal(reason, REASON_POLL));
}

/* The nearer to the wait's end, the better: a fault ends before the call that it is in. */
static bool is_better(const struct operation *a, const struct operation *b)
{
	if (a->evidence != b->evidence)
		return a->evidence < b->evidence;
	return a->evidence == IS_TRANSFER ? a->to_ns > b->to_ns : a->to_ns < b->to_ns;
}

struct awaited_file awaited_files_find(const struct awaited_files *files, const struct span *wait)
{
	const GArray *operations = g_hash_table_lookup(
		files->by_tid,
		GSIZE_TO_POINTER(actors_get(files->model->actors, wait->actor)->tid));
	const char *reason = model_text(files->model, wait->reason);
	const struct operation *best = NULL;

	for (unsigned i = 0; operations && i < operations->len; i++) {
		const struct operation *operation = &g_array_index(operations, struct operation, i);

		if (operation->to_ns > wait->from_ns && operation->from_ns < wait->to_ns &&
		    explains(operation, wait, reason) && (!best || is_better(operation, best)))
			best = operation;
	}
	return best ? best->what : (struct awaited_file){ 0 };
}
