#include "import/etl/machine/tasks.h"

#include "base/id_map.h"
#include "base/sorted.h"
#include "import/etl/code/stacks.h"

enum {
	OPCODE_FIRST_RUNDOWN = 3,
	OPCODE_LAST_RUNDOWN = 4,
	OPCODE_DEFUNCT = 39,
	SID_REVISION = 1,
};

struct tasks {
	GArray *processes; /* each has its name as its identity */
	GArray *threads;   /* and each of these its pid, plus one */
	GArray *defunct;
	struct id_map mentioned;
	bool has_rundown[OPCODE_LAST_RUNDOWN + 1];
};

static void begin(struct import *import)
{
	import->tasks = g_new(struct tasks, 1);
	*import->tasks = (struct tasks){ lives_new(), lives_new(), lives_new() };
}

void tasks_mention_program(struct import *import, uint32_t pid, uint32_t name, int64_t time_ns)
{
	struct life process = { .id = pid, .evidence = EVIDENCE_MENTION, time_ns, .name = name };

	g_array_append_val(import->tasks->processes, process);
}

void tasks_mention(struct import *import, uint32_t pid, uint32_t tid, int64_t time_ns)
{
	struct life thread = {
		.id = tid, .evidence = EVIDENCE_MENTION, time_ns, .identity = pid + 1
	};

	if (pid == ETL_NOBODY || !pid || id_map_get(&import->tasks->mentioned, pid, tid))
		return;
	id_map_put(&import->tasks->mentioned, pid, tid, true);
	tasks_mention_program(import, pid, 0, time_ns);
	if (tid && tid != ETL_NOBODY)
		g_array_append_val(import->tasks->threads, thread);
}

/* Returns the SID's last part, which tells the users of one machine apart. */
static uint32_t read_user(struct etl_record *record)
{
	struct cursor sid = record->payload;
	uint32_t last_part = 0;

	cursor_bytes(&sid, 2 * record->pointer_bytes);
	if (cursor_u8(&sid) != SID_REVISION) {
		cursor_le32(&record->payload);
		return 0;
	}
	uint8_t parts = cursor_u8(&sid);

	for (cursor_bytes(&sid, 6); parts; parts--)
		last_part = cursor_le32(&sid);
	record->payload = sid;
	return last_part;
}

static void survey_process(struct import *import, struct etl_record *record)
{
	struct cursor *in = &record->payload;
	struct life process = { .evidence = evidence_of_opcode(record->opcode), record->time_ns };

	etl_skip_pointers(record, 1);
	process.id = cursor_le32(in);
	process.parent = cursor_le32(in);
	cursor_le32(in);
	process.exit_status = cursor_le32(in);
	etl_skip_pointers(record, record->version >= 3);
	cursor_bytes(in, record->version >= 4 ? sizeof(uint32_t) : 0);
	process.user = read_user(record);
	process.name = process.identity = string_pool_intern(import->texts, cursor_string(in));
	process.detail = record->version >= 2 ? import_read_text(import, in) : 0;
	/* One that had exited, at a time that is not given, only has a name for what mentions it.
	 */
	if (!in->failed)
		g_array_append_val(record->opcode == OPCODE_DEFUNCT ? import->tasks->defunct
								    : import->tasks->processes,
				   process);
}

/* Recent Windows appends the name without a new version. */
static uint32_t read_thread_name(struct import *import, const struct etl_record *record)
{
	struct cursor in = record->payload;

	cursor_bytes(&in, 7 * record->pointer_bytes + 8);
	return record->version >= 3 && cursor_left(&in) ? import_read_text(import, &in) : 0;
}

static void survey_thread(struct import *import, struct etl_record *record)
{
	uint32_t pid = cursor_le32(&record->payload);
	struct life thread = {
		.id = cursor_le32(&record->payload),
		.evidence = evidence_of_opcode(record->opcode),
		.seen_ns = record->time_ns,
		.identity = pid + 1,
	};

	thread.name = read_thread_name(import, record);
	import->tasks->has_rundown[record->opcode] = true;
	if (record->payload.failed || !thread.id)
		return;
	g_array_append_val(import->tasks->threads, thread);
	tasks_mention(import, pid, ETL_NOBODY, record->time_ns);
}

static void write_process(struct import *import, const struct life *process)
{
	trace_write(import->writer, EVENT_PROCESS_START,
		    process->from_ns, [PROCESS_PID] = process->id,
		    [PROCESS_NAME] = import_write_text(import, process->name),
		    [PROCESS_COMMAND_LINE] = import_write_text(import, process->detail),
		    [PROCESS_PARENT_PID] = process->parent, [PROCESS_UID] = process->user);
	if (process->to_ns != NEVER_ENDS)
		trace_write(import->writer, EVENT_PROCESS_END,
			    process->to_ns, [PROCESS_PID] = process->id,
			    [PROCESS_END_STATUS] = process->exit_status);
}

/* As on Linux, one without a name goes by its process's. */
static void write_thread(struct import *import, struct life *thread)
{
	const struct life *process =
		tasks_process_at(import, thread->identity - 1, thread->seen_ns);
	uint32_t name = thread->name ?: process ? process->name : 0;

	life_confine(thread, process);
	trace_write(import->writer, EVENT_THREAD_START, thread->from_ns, [THREAD_TID] = thread->id,
		    [THREAD_NAME] = name ? import_write_text(import, name)
					 : trace_write_word(import->writer, UNKNOWN_NAME),
		    [THREAD_PID] = thread->identity - 1);
	if (thread->to_ns != NEVER_ENDS)
		trace_write(import->writer, EVENT_THREAD_END,
			    thread->to_ns, [THREAD_TID] = thread->id);
}

static void prepare(struct import *import)
{
	struct tasks *tasks = import->tasks;

	lives_settle(tasks->processes, import_before_ns(import));
	lives_settle(tasks->threads, import_before_ns(import));
	lives_settle(tasks->defunct, import_before_ns(import));
	FOR_EACH_IN(struct life, process, tasks->processes) {
		const struct life *defunct = lives_at(tasks->defunct, process->id, NEVER_ENDS);

		if (defunct && !process->name) {
			process->name = defunct->name;
			process->parent = defunct->parent;
		}
		write_process(import, process);
	}
	FOR_EACH_IN(struct life, thread, tasks->threads)
		write_thread(import, thread);
}

static void convert_process_edge(struct import *import, struct etl_record *record)
{
	etl_skip_pointers(record, 1);
	etl_stack_write_edge(import, record,
			     record->opcode == 1 ? PROCESS_CREATED : PROCESS_DELETED,
			     cursor_le32(&record->payload), 0);
}

static void convert_thread_edge(struct import *import, struct etl_record *record)
{
	cursor_le32(&record->payload);
	etl_stack_write_edge(import, record, record->opcode == 1 ? THREAD_CREATED : THREAD_DELETED,
			     cursor_le32(&record->payload), 0);
}

static void convert_thread_name(struct import *import, struct etl_record *record)
{
	cursor_le32(&record->payload);
	uint32_t tid = cursor_le32(&record->payload);
	uint32_t name = import_read_text(import, &record->payload);

	if (name && !record->payload.failed)
		trace_write(import->writer, EVENT_THREAD_NAME, record->time_ns, [THREAD_TID] = tid,
			    [THREAD_NAME] = import_write_text(import, name));
}

static void convert_counters(struct import *import, struct etl_record *record)
{
	static const char *const sizes[] = {
		"peak_virtual_bytes", "peak_working_set_bytes", "peak_committed_bytes", NULL, NULL,
		"virtual_bytes",      "working_set_bytes",	"committed_bytes",
	};
	struct cursor *in = &record->payload;
	uint32_t pid = cursor_le32(in);
	uint64_t values[G_N_ELEMENTS(sizes)];

	cursor_bytes(in, 3 * sizeof(uint32_t));
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		values[i] = etl_read_pointer(record);
	for (size_t i = 0; pid && !in->failed && i < G_N_ELEMENTS(sizes); i++)
		if (sizes[i])
			trace_write(import->writer, EVENT_COUNTER,
				    record->time_ns, [COUNTER_PID] = pid,
				    [COUNTER_NAME] = trace_write_word(import->writer, sizes[i]),
				    [COUNTER_VALUE] = (int64_t)values[i]);
}

const struct life *tasks_process_at(const struct import *import, uint32_t pid, int64_t time_ns)
{
	return lives_at(import->tasks->processes, pid, time_ns);
}

uint32_t tasks_pid_of(const struct import *import, uint32_t tid, int64_t time_ns)
{
	const struct life *thread = tid ? lives_at(import->tasks->threads, tid, time_ns) : NULL;

	return thread ? thread->identity - 1 : tid ? ETL_NOBODY : 0;
}

const GArray *tasks_threads(const struct import *import)
{
	return import->tasks->threads;
}

bool tasks_lack_first_rundown(const struct import *import)
{
	return import->tasks->has_rundown[OPCODE_LAST_RUNDOWN] &&
	       !import->tasks->has_rundown[OPCODE_FIRST_RUNDOWN];
}

static void finish(struct import *import)
{
	g_array_unref(import->tasks->processes);
	g_array_unref(import->tasks->threads);
	g_array_unref(import->tasks->defunct);
	id_map_clear(&import->tasks->mentioned);
	g_free(import->tasks);
}

static const struct hook hooks[] = {
	{ GROUP_PROCESS, 1, 1, survey_process, convert_process_edge, "PROC_THREAD",
	  "ProcessCreate" },
	{ GROUP_PROCESS, 2, 2, survey_process, convert_process_edge, "PROC_THREAD",
	  "ProcessDelete" },
	{ GROUP_PROCESS, 3, 4, survey_process, NULL, "PROC_THREAD" },
	{ GROUP_PROCESS, 11, 11 }, /* it is about to end */
	{ GROUP_PROCESS, OPCODE_DEFUNCT, OPCODE_DEFUNCT, survey_process },
	{ GROUP_PROCESS, 32, 33, NULL, convert_counters, "PERF_COUNTER" },
	{ GROUP_THREAD, 1, 1, survey_thread, convert_thread_edge, "PROC_THREAD", "ThreadCreate" },
	{ GROUP_THREAD, 2, 2, survey_thread, convert_thread_edge, "PROC_THREAD", "ThreadDelete" },
	{ GROUP_THREAD, 3, 4, survey_thread, NULL, "PROC_THREAD" },
	{ GROUP_THREAD, 72, 72, NULL, convert_thread_name },
	END_OF_HOOKS,
};

const struct area tasks_area = { hooks, begin, prepare, finish };
