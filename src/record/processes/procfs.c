#include "record/processes/procfs.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "record/sources/records.h"

enum {
	KERNEL_THREAD_FLAG = 0x00200000,
	/* The places of fields in a stat file, counted from the one after the name. */
	STAT_STATE = 0,
	STAT_PARENT = 1,
	STAT_FLAGS = 6,
	STAT_START = 19,
};

static int open_entry(uint32_t tid, const char *name, int flags)
{
	char path[64];

	g_snprintf(path, sizeof(path), "/proc/%u/%s", tid, name);
	return open(path, flags | O_CLOEXEC);
}

int procfs_open_root(uint32_t tid)
{
	return open_entry(tid, "root", O_PATH | O_DIRECTORY);
}

static struct cursor read_entry(uint32_t tid, const char *name, uint64_t offset, void *buffer,
				size_t size)
{
	AUTO_FD fd = open_entry(tid, name, O_RDONLY);
	ssize_t got = pread(fd, buffer, size, (off_t)offset);

	return cursor_over(buffer, got > 0 ? (size_t)got : 0);
}

/* The last number on the line of a status file that starts with `label`, or the first. */
static uint32_t status_number(const char *status, const char *label, bool is_last)
{
	char *at = status ? strstr(status, label) : NULL;
	uint32_t number = 0;

	for (at = at ? at + strlen(label) : ""; *at == '\t';) {
		number = (uint32_t)strtoul(at + 1, &at, 10);
		if (!is_last)
			break;
	}
	return number;
}

uint32_t procfs_process_of(uint32_t tid)
{
	g_autofree char *status = file_read_text("/proc/%u/status", tid);

	return status_number(status, "\nTgid:", false);
}

static GArray *list_numbers(const char *folder)
{
	GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		uint32_t number = (uint32_t)strtoul(name, NULL, 10);

		if (number)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

GArray *procfs_list_processes(void)
{
	return list_numbers("/proc");
}

static void add_thread(struct listed_process *process, uint32_t pid, uint32_t tid)
{
	g_autofree char *stat = file_read_text("/proc/%u/task/%u/stat", pid, tid);
	/* The name is in parentheses, and may hold anything, parentheses too. */
	const char *name = stat ? strchr(stat, '(') : NULL;
	char *name_end = name ? strrchr(name, ')') : NULL;

	if (!name_end || !name_end[1])
		return;
	*name_end = '\0';
	g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", STAT_START + 2);

	if (g_strv_length(fields) <= STAT_START)
		return;
	int64_t start_ns =
		strtoll(fields[STAT_START], NULL, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
	struct listed_thread thread = { tid, clock_convert_ns(CLOCK_BOOTTIME, start_ns) };

	if (tid == pid) {
		process->origin.start_ns = thread.start_ns;
		process->origin.parent_pid = (uint32_t)strtoul(fields[STAT_PARENT], NULL, 10);
		process->origin.is_kernel_thread =
			strtoul(fields[STAT_FLAGS], NULL, 10) & KERNEL_THREAD_FLAG;
	}
	g_strlcpy(thread.name, name + 1, sizeof(thread.name));
	if (!strchr("ZX", *fields[STAT_STATE]))
		g_array_append_val(process->threads, thread);
}

/* The path given to exec is still at the top of the stack, where AT_EXECFN points. */
static char *read_program_name(uint32_t tid)
{
	uint8_t vector[1024];
	char path[EXEC_PATH_SIZE];
	struct cursor in = read_entry(tid, "auxv", 0, vector, sizeof(vector));

	while (cursor_left(&in) && cursor_le64(&in) != AT_EXECFN)
		cursor_le64(&in);
	in = read_entry(tid, "mem", cursor_le64(&in), path, sizeof(path));
	const char *name = text_base_name(cursor_string(&in));

	if (*name)
		return g_strdup(name);
	g_snprintf(path, sizeof(path), "/proc/%u/exe", tid);
	g_autofree char *target = g_file_read_link(path, NULL);
	struct mapped_code program = { 0 };

	if (target)
		mapped_code_set_path(&program, text_base_name(target));
	return program.path;
}

struct listed_process *procfs_read_process(uint32_t pid)
{
	AUTO(listed_process) *process = g_new0(struct listed_process, 1);
	g_autofree char *folder = g_strdup_printf("/proc/%u/task", pid);
	g_autoptr(GArray) tids = list_numbers(folder);

	process->threads = g_array_new(false, false, sizeof(struct listed_thread));
	for (unsigned i = 0; i < tids->len; i++)
		add_thread(process, pid, g_array_index(tids, uint32_t, i));
	if (!process->threads->len)
		return NULL;
	/* If the first thread has ended, the process's memory shows only under the others. */
	const struct listed_thread *live =
		&g_array_index(process->threads, struct listed_thread, 0);
	g_autofree char *status = file_read_text("/proc/%u/status", pid);
	g_autofree char *buffer = g_malloc(EXEC_ARGUMENTS_SIZE);
	struct cursor arguments = read_entry(live->tid, "cmdline", 0, buffer, EXEC_ARGUMENTS_SIZE);

	process->origin.uid = status_number(status, "\nUid:", false);
	process->origin.inner_pid = status_number(status, "\nNStgid:", true) ?: pid;
	process->command_line =
		command_line_format(arguments, cursor_left(&arguments) == EXEC_ARGUMENTS_SIZE);
	process->program = read_program_name(live->tid) ?: g_strdup(live->name);
	return take(process);
}

void listed_process_free(struct listed_process *process)
{
	g_free(process->program);
	g_free(process->command_line);
	g_array_unref(process->threads);
	g_free(process);
}

/* "start-end permissions offset major:minor inode path" */
static void add_code(GArray *listing, char *line)
{
	struct mapped_code code = { .start = strtoull(line, &line, 16) };

	code.size = *line ? strtoull(line + 1, &line, 16) - code.start : 0;
	if (strnlen(line, 6) < 6 || line[3] != 'x')
		return;
	code.offset = strtoull(line + 5, &line, 16);
	unsigned major = (unsigned)strtoul(line, &line, 16);

	code.device = makedev(major, *line ? strtoul(line + 1, &line, 16) : 0);
	code.inode = strtoull(line, &line, 10);
	mapped_code_set_path(&code, g_strchug(line));
	g_array_append_val(listing, code);
}

GArray *procfs_read_code(uint32_t tid)
{
	GArray *listing = g_array_new(false, false, sizeof(struct mapped_code));
	g_autofree char *maps = file_read_text("/proc/%u/maps", tid);

	g_array_set_clear_func(listing, (GDestroyNotify)mapped_code_clear);
	for (char *rest = maps; rest;)
		add_code(listing, strsep(&rest, "\n"));
	return listing;
}

char *command_line_format(struct cursor arguments, bool is_cut)
{
	size_t size = cursor_left(&arguments);

	while (size && !arguments.at[size - 1])
		size--;
	GString *line = g_string_new_len((const char *)arguments.at, (ssize_t)size);

	for (size_t i = 0; i < size; i++)
		line->str[i] = line->str[i] ?: ' ';
	return g_string_free(g_string_append(line, is_cut ? "..." : ""), false);
}

uint32_t exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
