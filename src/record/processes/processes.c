#include "record/processes/processes.h"

#include "base/clock.h"
#include "base/units.h"
#include "record/processes/procfs.h"

/* A thread is still sampled as it frees its memory, after the event of its exit. */
#define KEEP_ENDED_NS (5 * NS_PER_S)

struct thread {
	int64_t listed_ns; /* when /proc was read, if that is how we know of it */
	int64_t ended_ns;
};

struct processes {
	code_handler *on_code;
	void *context;
	struct trace_writer *writer;
	struct change_queue *changes;
	struct modules *modules; /* NULL if code is not tracked */
	GHashTable *by_pid;
	GHashTable *threads; /* by tid */
	int64_t now_ns;	     /* as far as changes have been applied */
};

struct processes *processes_new(struct trace_writer *writer, struct change_queue *changes,
				bool tracks_code)
{
	struct processes *processes = g_new(struct processes, 1);

	*processes = (struct processes){
		.writer = writer,
		.changes = changes,
		.modules = tracks_code ? modules_new(writer) : NULL,
		.by_pid = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_free),
		.threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	return processes;
}

void processes_free(struct processes *processes)
{
	g_hash_table_unref(processes->by_pid);
	g_hash_table_unref(processes->threads);
	g_clear_pointer(&processes->modules, modules_free);
	g_free(processes);
}

static struct process *find_process(const struct processes *processes, uint32_t pid)
{
	return g_hash_table_lookup(processes->by_pid, GUINT_TO_POINTER(pid));
}

static struct process *find_live_process(const struct processes *processes, uint32_t pid)
{
	struct process *process = find_process(processes, pid);

	return process && !process->ended_ns ? process : NULL;
}

static struct thread *find_thread(const struct processes *processes, uint32_t tid)
{
	return g_hash_table_lookup(processes->threads, GUINT_TO_POINTER(tid));
}

static struct process *add_process(struct processes *processes, struct process *process)
{
	struct process *former = find_process(processes, process->pid);

	if (former)
		process_catch_up(former, processes->now_ns);
	g_hash_table_insert(processes->by_pid, GUINT_TO_POINTER(process->pid), process);
	return process;
}

static struct thread *start_thread(struct processes *processes, int64_t time_ns, uint32_t pid,
				   uint32_t tid, const char *name)
{
	const struct process *process = find_process(processes, pid);
	struct thread *thread = g_new0(struct thread, 1);

	/* A reader finds a thread's process by its time, and some of these times are estimates. */
	time_ns = process ? MAX(time_ns, process->origin.start_ns) : time_ns;
	g_hash_table_insert(processes->threads, GUINT_TO_POINTER(tid), thread);
	trace_write(
		processes->writer, EVENT_THREAD_START, time_ns, [THREAD_TID] = tid,
		[THREAD_NAME] = trace_write_string(processes->writer, name), [THREAD_PID] = pid);
	return thread;
}

static void end_thread(struct processes *processes, int64_t time_ns, uint32_t tid)
{
	struct thread *thread = find_thread(processes, tid);

	if (!thread || thread->ended_ns)
		return;
	thread->ended_ns = time_ns;
	trace_write(processes->writer, EVENT_THREAD_END, time_ns, [THREAD_TID] = tid);
}

void processes_observe_code(struct processes *processes, code_handler *handle, void *context)
{
	processes->on_code = handle;
	processes->context = context;
}

static void report_code(const struct processes *processes, const struct process *process,
			const struct mapping *mapping)
{
	if (processes->on_code && mapping && mapping->module)
		processes->on_code(processes->context, process->pid, mapping->module);
}

static void map_code(struct processes *processes, struct process *process, uint32_t tid,
		     const struct mapped_code *code, int64_t time_ns)
{
	struct module_sighting sighting = { .code = code, .time_ns = time_ns, .viewers = { tid } };
	const struct process *ancestor = process;

	for (size_t i = 1; i < G_N_ELEMENTS(sighting.viewers) && ancestor; i++) {
		ancestor = find_live_process(processes, ancestor->origin.parent_pid);
		sighting.viewers[i] = ancestor ? ancestor->pid : 0;
	}
	/* The kernel's legacy page of system calls is listed in every process, and used by none. */
	if (processes->modules && !g_str_equal(code->path, "[vsyscall]"))
		process_map(process, processes->modules, &sighting);
	if (processes->on_code)
		report_code(processes, process, address_space_find(process->space, code->start));
}

static void map_listed_code(struct processes *processes, struct process *process, uint32_t tid,
			    int64_t since_ns)
{
	g_autoptr(GArray) listing = processes->modules ? procfs_read_code(tid) : NULL;

	for (unsigned i = 0; listing && i < listing->len; i++)
		map_code(processes, process, tid, &g_array_index(listing, struct mapped_code, i),
			 since_ns);
}

static void adopt_threads(struct processes *processes, uint32_t pid,
			  const struct listed_process *listed, int64_t listed_ns)
{
	for (unsigned i = 0; i < listed->threads->len; i++) {
		const struct listed_thread *thread =
			&g_array_index(listed->threads, struct listed_thread, i);
		const struct thread *known = find_thread(processes, thread->tid);

		if (!known || known->ended_ns)
			start_thread(processes, thread->start_ns, pid, thread->tid, thread->name)
				->listed_ns = listed_ns;
	}
}

struct process *processes_adopt(struct processes *processes, uint32_t pid)
{
	struct process *process = find_live_process(processes, pid);
	AUTO(listed_process) *listed = procfs_read_process(pid);
	int64_t listed_ns = clock_now_ns();

	if (!listed)
		return NULL;
	if (process) {
		adopt_threads(processes, pid, listed, listed_ns);
		return process;
	}
	process = add_process(
		processes,
		process_new(processes->writer, pid, &listed->origin,
			    trace_write_string(processes->writer, listed->program),
			    trace_write_string(processes->writer, listed->command_line), NULL));
	adopt_threads(processes, pid, listed, listed_ns);
	map_listed_code(processes, process,
			g_array_index(listed->threads, struct listed_thread, 0).tid,
			processes->now_ns ?: listed_ns);
	return process;
}

static struct process *start_process(struct processes *processes, const struct change *change,
				     const struct process *parent)
{
	uint32_t name = parent && !change->origin.is_kernel_thread
				? parent->name
				: trace_write_string(processes->writer, change->thread_name);

	return add_process(processes, process_new(processes->writer, change->pid, &change->origin,
						  name, parent ? parent->command_line : 0, parent));
}

static void apply_found(struct processes *processes, const struct change *change)
{
	const struct process *known = find_process(processes, change->pid);
	/* An idle thread can first be seen as it exits, after another has ended their process. */
	bool is_known = known && (!known->ended_ns || change->origin.start_ns <= known->ended_ns);

	if (!is_known &&
	    (change->origin.is_kernel_thread || !processes_adopt(processes, change->pid)))
		start_process(processes, change, NULL);
	const struct thread *thread = find_thread(processes, change->tid);

	if (!thread || (thread->ended_ns && change->origin.start_ns > thread->ended_ns))
		start_thread(processes, change->origin.start_ns, change->pid, change->tid,
			     change->thread_name);
}

static void start_child(struct processes *processes, const struct change *change)
{
	bool is_command = change->creator_pid == change->pid; /* it is reported from its own exec */
	const struct process *parent =
		is_command ? NULL : find_process(processes, change->creator_pid);
	struct process *child = start_process(processes, change, parent);

	for (size_t i = 0; processes->on_code && address_space_at(child->space, i); i++)
		report_code(processes, child, address_space_at(child->space, i));
	/* It was forked into the namespace or the cgroup, with code that we have not seen. */
	if (!parent && !is_command && !change->origin.is_kernel_thread)
		map_listed_code(processes, child, change->tid, change->time_ns);
}

static void apply_born(struct processes *processes, struct change *change)
{
	const struct thread *thread = find_thread(processes, change->tid);

	if (thread && thread->listed_ns > change->time_ns)
		return;
	change->origin.start_ns = change->time_ns;
	if (change->tid == change->pid)
		start_child(processes, change);
	start_thread(processes, change->time_ns, change->pid, change->tid, change->thread_name);
}

static void apply_rename(struct processes *processes, struct process *process,
			 const struct change *change)
{
	trace_write(processes->writer, EVENT_THREAD_NAME,
		    change->time_ns, [THREAD_TID] = change->tid,
		    [THREAD_NAME] = trace_write_string(processes->writer, change->thread_name));
	/* A kernel thread has no program but its name. */
	if (change->origin.is_kernel_thread)
		process_finish_exec(process, change->time_ns, change->thread_name, NULL);
}

static void apply_exec(struct processes *processes, struct process *process,
		       const struct change *change)
{
	/* Its mapping records were lost, or made on a CPU that had only just come online. */
	bool was_unseen = processes->modules && !process->exec_began_ns;

	if (was_unseen)
		process_begin_exec(process, change->time_ns);
	process_finish_exec(process, change->time_ns, change->program, change->command_line);
	if (was_unseen)
		map_listed_code(processes, process, change->pid, change->time_ns);
	if (change->tid != change->pid) { /* it has taken the place of the first thread */
		end_thread(processes, change->time_ns, change->tid);
		start_thread(processes, change->time_ns, change->pid, change->pid,
			     change->thread_name);
	}
}

static void apply_exit(struct processes *processes, struct process *process,
		       const struct change *change)
{
	end_thread(processes, change->time_ns, change->tid);
	if (!change->is_last_thread || process->ended_ns)
		return;
	process->ended_ns = change->time_ns;
	process_catch_up(process, change->time_ns);
	trace_write(processes->writer, EVENT_PROCESS_END, change->time_ns,
		    [PROCESS_PID] = process->pid, [PROCESS_END_STATUS] = change->exit_status);
}

static void apply_change(struct processes *processes, struct change *change)
{
	struct process *process = change->kind == CHANGE_EXITED
					  ? find_process(processes, change->pid)
					  : find_live_process(processes, change->pid);

	/* The kernel reports the mappings of all processes. Those out of scope are unknown here. */
	if (!process && change->kind != CHANGE_FOUND && change->kind != CHANGE_BORN)
		return;
	switch (change->kind) {
	case CHANGE_FOUND:
		apply_found(processes, change);
		break;
	case CHANGE_BORN:
		apply_born(processes, change);
		break;
	case CHANGE_RENAMED:
		apply_rename(processes, process, change);
		break;
	case CHANGE_EXEC_BEGAN:
		process_begin_exec(process, change->time_ns);
		break;
	case CHANGE_EXEC_DONE:
		apply_exec(processes, process, change);
		break;
	case CHANGE_EXITED:
		apply_exit(processes, process, change);
		break;
	case CHANGE_MAPPED:
		process->active_ns = change->time_ns;
		map_code(processes, process, change->tid, &change->code, change->time_ns);
		break;
	case CHANGE_LISTED:
		if (change->listing->len) /* an empty list is of a thread that had just ended */
			address_space_keep_listed(process->space, change->listing, change->time_ns);
		break;
	}
}

void processes_advance(struct processes *processes, int64_t time_ns)
{
	for (struct change *change; (change = change_queue_take(processes->changes, time_ns));) {
		processes->now_ns = change->time_ns;
		apply_change(processes, change);
		change_free(change);
	}
	processes->now_ns = time_ns;
}

struct process *processes_of_event(struct processes *processes, const struct event_record *event)
{

	if (!is_traced_id(event->pid))
		return NULL;
	struct process *process = find_process(processes, event->pid);

	if (!process || !find_thread(processes, event->tid)) /* its birth was lost */
		process = processes_adopt(processes, event->pid) ?: process;
	if (process && event->user_state != USER_NONE)
		address_space_publish(process->space);
	if (process && event->kind == RECORD_SAMPLE && event->user_state != USER_NONE)
		process_check_code(process, event->tid, event->sample.code_pages,
				   (int64_t)event->time_ns, processes->changes);
	return process;
}

void processes_recover(struct processes *processes)
{
	GHashTableIter all;
	struct process *process;

	g_hash_table_iter_init(&all, processes->by_pid);
	while (g_hash_table_iter_next(&all, NULL, (void **)&process))
		if (!process->ended_ns && !process->origin.is_kernel_thread)
			map_listed_code(processes, process, process->pid, processes->now_ns);
}

static gboolean is_thread_forgotten(void *tid, void *value, void *now_ns)
{
	const struct thread *thread = value;

	return thread->ended_ns && *(int64_t *)now_ns - thread->ended_ns > KEEP_ENDED_NS;
}

static gboolean tidy_process(void *pid, void *value, void *context)
{
	const struct processes *processes = context;
	struct process *process = value;

	if (process->jit)
		process_catch_up(process, processes->now_ns);
	process_check_if_quiet(process, processes->now_ns, processes->changes);
	return process->ended_ns && processes->now_ns - process->ended_ns > KEEP_ENDED_NS;
}

void processes_list_running(const struct processes *processes, GArray *pids)
{
	GHashTableIter each;
	struct process *process;

	for (g_hash_table_iter_init(&each, processes->by_pid);
	     g_hash_table_iter_next(&each, NULL, (void **)&process);)
		if (!process->ended_ns && !process->origin.is_kernel_thread)
			g_array_append_val(pids, process->pid);
}

void processes_tidy(struct processes *processes)
{
	g_hash_table_foreach_remove(processes->threads, is_thread_forgotten, &processes->now_ns);
	g_hash_table_foreach_remove(processes->by_pid, tidy_process, processes);
	if (processes->modules)
		modules_close_unused(processes->modules, processes->now_ns);
}

static void catch_up_process(void *pid, void *process, void *now_ns)
{
	process_catch_up(process, *(int64_t *)now_ns);
}

void processes_catch_up(struct processes *processes)
{
	g_hash_table_foreach(processes->by_pid, catch_up_process, &processes->now_ns);
}

static void hold_process(void *pid, void *value, void *holdings)
{
	const struct process *process = value;

	hold(holdings, FIELD_STRING, process->name);
	hold(holdings, FIELD_STRING, process->command_line);
	if (process->jit)
		jit_code_hold(process->jit, holdings);
}

void processes_hold(const struct processes *processes, struct holdings *holdings)
{
	g_hash_table_foreach(processes->by_pid, hold_process, holdings);
	if (processes->modules)
		modules_hold(processes->modules, holdings);
}

static void forget_frames(void *pid, void *process, void *kept)
{
	if (((struct process *)process)->jit)
		jit_code_forget(((struct process *)process)->jit, kept);
}

void processes_forget(struct processes *processes, const struct definition_set *kept)
{
	g_hash_table_foreach(processes->by_pid, forget_frames, (void *)kept);
}
