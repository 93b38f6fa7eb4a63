#include "record/sources/lifetimes.h"

#include "base/cursor.h"
#include "base/text.h"
#include "record/processes/procfs.h"

static const enum change_kind change_kinds[] = {
	[LIFETIME_FOUND] = CHANGE_FOUND,    [LIFETIME_BORN] = CHANGE_BORN,
	[LIFETIME_RENAME] = CHANGE_RENAMED, [LIFETIME_EXEC] = CHANGE_EXEC_DONE,
	[LIFETIME_EXIT] = CHANGE_EXITED,
};

static void read_exec(const struct lifetime_record *record, size_t size, struct change *change)
{
	struct cursor in = cursor_over(record + 1, size - sizeof(*record));
	struct cursor path = cursor_slice(&in, record->path_size);

	change->program = g_strdup(text_base_name(cursor_string(&path)));
	change->command_line = command_line_format(cursor_slice(&in, record->arguments_size),
						   record->are_arguments_cut);
}

void lifetime_queue(const struct lifetime_record *record, size_t size, struct change_queue *changes)
{
	struct change *change = change_queue_add(changes, change_kinds[record->kind],
						 (int64_t)record->time_ns, record->pid);

	change->tid = record->tid;
	change->origin = (struct process_origin){
		.start_ns = (int64_t)record->start_ns,
		.parent_pid = record->parent_pid,
		.inner_pid = record->inner_pid,
		.uid = record->uid,
		.is_kernel_thread = record->is_kernel_thread,
	};
	change->creator_pid = record->creator_pid;
	change->thread_name = g_strndup(record->name, sizeof(record->name));
	change->is_last_thread = record->is_last_thread;
	change->exit_status = exit_status_of((int)record->wait_status);
	if (record->kind == LIFETIME_EXEC)
		read_exec(record, size, change);
}
