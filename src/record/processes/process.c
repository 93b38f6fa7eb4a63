#include "record/processes/process.h"

#include "base/clock.h"
#include "base/units.h"
#include "record/processes/procfs.h"

#define CHECK_CODE_EVERY_NS (100 * NS_PER_MS)

enum {
	CHECK_COST_SHARE = 200
}; /* checks take at most one part in this of the time */

struct process *process_new(struct trace_writer *writer, uint32_t pid,
			    const struct process_origin *origin, uint32_t name,
			    uint32_t command_line, const struct process *parent)
{
	struct process *process = g_new(struct process, 1);

	*process = (struct process){
		.writer = writer,
		.pid = pid,
		.origin = *origin,
		.name = name,
		.command_line = command_line,
		.space = address_space_new(writer, pid, origin->start_ns,
					   parent ? parent->space : NULL),
		.next_check_ns = origin->start_ns + CHECK_CODE_EVERY_NS,
	};
	trace_write(writer, EVENT_PROCESS_START, origin->start_ns, [PROCESS_PID] = pid,
		    [PROCESS_NAME] = name, [PROCESS_COMMAND_LINE] = command_line,
		    [PROCESS_PARENT_PID] = origin->parent_pid, [PROCESS_UID] = origin->uid);
	return process;
}

void process_free(struct process *process)
{
	address_space_free(process->space);
	g_clear_pointer(&process->jit, jit_code_free);
	g_free(process);
}

struct jit_code *process_jit(struct process *process, uint32_t tid)
{
	if (!process->jit)
		process->jit = jit_code_new(process->writer, process->pid, tid, &process->origin);
	return process->jit;
}

void process_map(struct process *process, struct modules *modules,
		 const struct module_sighting *sighting)
{
	const struct mapped_code *code = sighting->code;

	if (jit_code_is_dump(code->path)) {
		jit_code_set_dump(process_jit(process, sighting->viewers[0]),
				  module_sighting_open(sighting));
		return;
	}
	struct mapping mapping = {
		.start = code->start,
		.end = code->start + code->size,
		.module = modules_resolve(modules, sighting),
		.is_deleted = code->is_deleted,
	};

	if (!mapping.module)
		mapping.module_address = code->start;
	else if (mapping.module->file)
		mapping.module_address =
			elf_file_address_of(mapping.module->file, code->offset, code->size);
	else
		mapping.module_address = code->offset;
	address_space_map(process->space, mapping, sighting->time_ns);
}

void process_begin_exec(struct process *process, int64_t time_ns)
{
	if (process->jit)
		jit_code_catch_up(process->jit, time_ns);
	g_clear_pointer(&process->jit, jit_code_free);
	address_space_free(process->space);
	process->space = address_space_new(process->writer, process->pid, time_ns, NULL);
	process->exec_began_ns = time_ns;
	process->next_check_ns = time_ns + CHECK_CODE_EVERY_NS;
}

/* The event has the time at which the exec began, so that the new mappings come after it. */
void process_finish_exec(struct process *process, int64_t time_ns, const char *name,
			 const char *command_line)
{
	process->name = trace_write_string(process->writer, name);
	process->command_line = trace_write_string(process->writer, command_line);
	trace_write(process->writer, EVENT_PROCESS_EXEC,
		    process->exec_began_ns ?: time_ns, [PROCESS_PID] = process->pid,
		    [PROCESS_NAME] = process->name, [PROCESS_COMMAND_LINE] = process->command_line);
	process->exec_began_ns = 0;
}

/* The kernel reports no munmap, and a hook on every system call would cost the whole machine. */
static void list_code(struct process *process, uint32_t tid, struct change_queue *changes)
{
	int64_t before_ns = clock_now_ns();

	change_queue_add(changes, CHANGE_LISTED, before_ns, process->pid)->listing =
		procfs_read_code(tid);
	process->next_check_ns = before_ns + MAX(CHECK_CODE_EVERY_NS,
						 (clock_now_ns() - before_ns) * CHECK_COST_SHARE);
}

void process_check_code(struct process *process, uint32_t tid, uint64_t code_pages, int64_t time_ns,
			struct change_queue *changes)
{
	if (process->active_ns)
		process->active_ns = time_ns;
	if (code_pages == process->code_pages || time_ns < process->next_check_ns)
		return;
	process->code_pages = code_pages;
	list_code(process, tid, changes);
}

void process_check_if_quiet(struct process *process, int64_t now_ns, struct change_queue *changes)
{
	if (!process->active_ns || process->ended_ns ||
	    now_ns - process->active_ns < CHECK_CODE_EVERY_NS)
		return;
	process->active_ns = 0;
	list_code(process, process->pid, changes);
}

void process_catch_up(struct process *process, int64_t time_ns)
{
	address_space_publish(process->space);
	if (process->jit)
		jit_code_catch_up(process->jit, time_ns);
}
