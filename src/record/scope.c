#include "record/scope.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/files.h"
#include "record/processes/procfs.h"

static struct error *add_pid(struct scope *scope, const char *text)
{
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &pid, NULL))
		return error_new(ERROR_USAGE, "'%.80s' is not a process id", text);
	if (scope->pid_count == MOST_ROOTS)
		return error_new(ERROR_USAGE, "more than %d processes; use --cgroup", MOST_ROOTS);
	uint32_t process = procfs_process_of((uint32_t)pid);

	if (!process)
		return error_new(ERROR_NOT_FOUND, "there is no process %s", text);
	if (process != pid)
		return error_new(ERROR_USAGE, "%s is a thread; its process is %u", text, process);
	scope->pids[scope->pid_count++] = process;
	return NULL;
}

struct error *scope_add_pids(struct scope *scope, const char *list)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \n", -1);
	unsigned before = scope->pid_count;

	for (char **word = words; *word; word++)
		if (**word)
			TRY(add_pid(scope, *word));
	/* An empty list, as from a pgrep that found nothing, must not mean the whole system. */
	return scope->pid_count > before ? NULL : error_new(ERROR_USAGE, "-p names no process");
}

struct error *scope_set_cgroup(struct scope *scope, const char *path)
{
	static const char *const prefixes[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; *path && i < G_N_ELEMENTS(prefixes); i++) {
		g_autofree char *folder = g_strconcat(prefixes[i], path, NULL);
		struct statfs filesystem;
		struct stat status;

		if (statfs(folder, &filesystem) < 0 || filesystem.f_type != CGROUP2_SUPER_MAGIC ||
		    stat(folder, &status) < 0 || !S_ISDIR(status.st_mode))
			continue;
		scope->cgroup = g_canonicalize_filename(folder, NULL);
		scope->cgroup_id = status.st_ino;
		return NULL;
	}
	return error_new(
		ERROR_NOT_FOUND,
		"'%s' is not a version 2 cgroup; give the path after 0:: in /proc/PID/cgroup",
		path);
}

char *scope_describe(const struct scope *scope)
{
	if (scope->cgroup)
		return g_strconcat("cgroup ", scope->cgroup, NULL);
	if (scope->is_command || !scope->pid_count)
		return g_strdup(scope->is_command ? "command" : "system");
	GString *text = g_string_new("pid");

	for (unsigned i = 0; i < scope->pid_count; i++)
		g_string_append_printf(text, "%c%u", i ? ',' : ' ', scope->pids[i]);
	return g_string_free(text, false);
}

static void list_cgroup(const char *folder, GArray *pids)
{
	g_autofree char *members = file_read_text("%s/cgroup.procs", folder);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

	for (char *at = members; at && g_ascii_isdigit(*at); at += *at == '\n') {
		uint32_t pid = (uint32_t)g_ascii_strtoull(at, &at, 10);

		if (pid) /* 0 is outside our PID namespace */
			g_array_append_val(pids, pid);
	}
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *child = g_build_filename(folder, name, NULL);

		if (g_file_test(child, G_FILE_TEST_IS_DIR))
			list_cgroup(child, pids);
	}
}

GArray *scope_list_processes(const struct scope *scope)
{
	if (!scope->cgroup && !scope->pid_count)
		return procfs_list_processes();
	GArray *pids = g_array_new(false, false, sizeof(uint32_t));

	if (scope->cgroup)
		list_cgroup(scope->cgroup, pids);
	else if (!scope->is_command)
		g_array_append_vals(pids, scope->pids, scope->pid_count);
	return pids;
}
