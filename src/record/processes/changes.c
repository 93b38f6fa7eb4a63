#include "record/processes/changes.h"

#include "base/sorted.h"

struct change_queue {
	GPtrArray *changes; /* once sorted, the earliest is last */
	bool is_sorted;
	uint64_t last_serial;
};

void mapped_code_set_path(struct mapped_code *code, const char *path)
{
	code->is_deleted = g_str_has_suffix(path, DELETED_MARKER);
	code->path =
		g_strndup(path, strlen(path) - (code->is_deleted ? strlen(DELETED_MARKER) : 0));
}

void mapped_code_clear(struct mapped_code *code)
{
	g_free(code->path);
}

void change_free(struct change *change)
{
	g_free(change->thread_name);
	g_free(change->program);
	g_free(change->command_line);
	mapped_code_clear(&change->code);
	g_clear_pointer(&change->listing, g_array_unref);
	g_free(change);
}

struct change_queue *change_queue_new(void)
{
	struct change_queue *queue = g_new0(struct change_queue, 1);

	queue->changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
	return queue;
}

void change_queue_free(struct change_queue *queue)
{
	g_ptr_array_unref(queue->changes);
	g_free(queue);
}

static int compare_latest_first(const void *a_pointer, const void *b_pointer)
{
	const struct change *a = *(struct change *const *)a_pointer;
	const struct change *b = *(struct change *const *)b_pointer;

	return COMPARE(b->time_ns, a->time_ns) ?: COMPARE(b->serial, a->serial);
}

struct change *change_queue_add(struct change_queue *queue, enum change_kind kind, int64_t time_ns,
				uint32_t pid)
{
	struct change *change = g_new(struct change, 1);

	*change = (struct change){
		.kind = kind,
		.time_ns = time_ns,
		.serial = ++queue->last_serial,
		.pid = pid,
		.tid = pid,
	};
	g_ptr_array_add(queue->changes, change);
	queue->is_sorted = false;
	return change;
}

struct change *change_queue_take(struct change_queue *queue, int64_t until_ns)
{
	GPtrArray *changes = queue->changes;

	if (!queue->is_sorted)
		g_ptr_array_sort(changes, compare_latest_first);
	queue->is_sorted = true;
	if (!changes->len ||
	    ((struct change *)changes->pdata[changes->len - 1])->time_ns > until_ns)
		return NULL;
	return g_ptr_array_steal_index(changes, changes->len - 1);
}
