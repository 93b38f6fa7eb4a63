#include "record/processes/changes.h"

#include "base/sorted.h"

#define DELETED_MARKER " (deleted)"

struct change_queue {
	GSequence *changes;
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

	queue->changes = g_sequence_new(NULL);
	return queue;
}

void change_queue_free(struct change_queue *queue)
{
	for (struct change *change; (change = change_queue_take(queue, INT64_MAX));)
		change_free(change);
	g_sequence_free(queue->changes);
	g_free(queue);
}

static int compare_changes(const void *a_pointer, const void *b_pointer, void *unused)
{
	const struct change *a = a_pointer;
	const struct change *b = b_pointer;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->serial, b->serial);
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
	g_sequence_insert_sorted(queue->changes, change, compare_changes, NULL);
	return change;
}

struct change *change_queue_take(struct change_queue *queue, int64_t until_ns)
{
	GSequenceIter *first = g_sequence_get_begin_iter(queue->changes);
	struct change *change = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);

	if (!change || change->time_ns > until_ns)
		return NULL;
	g_sequence_remove(first);
	return change;
}
