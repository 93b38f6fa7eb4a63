#include "record/providers/tracefs.h"

#include <fcntl.h>
#include <sys/mount.h>

#include "base/files.h"
#include "base/sorted.h"

#define USUAL_PLACE "/sys/kernel/tracing"

/* Where it is not mounted, as in a container, this mount is attached nowhere and ends with us. */
static char *find_events(void)
{
	if (access(USUAL_PLACE "/events", F_OK) == 0)
		return g_strdup(USUAL_PLACE "/events");
	AUTO_FD context = fsopen("tracefs", FSOPEN_CLOEXEC);
	int root = context >= 0 && fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0
			   ? fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY)
			   : -1;

	return g_strdup_printf("/proc/self/fd/%d/events", root);
}

static const char *events_folder(void)
{
	static char *folder;

	/* A detached recorder has closed what its starter had open. */
	if (!folder || access(folder, F_OK) < 0) {
		g_free(folder);
		folder = find_events();
	}
	return folder;
}

GPtrArray *tracefs_list(const char *system)
{
	GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, true);
	g_autofree char *folder = g_build_filename(events_folder(), system, NULL);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		/* The events of the system ftrace are its own records, and no tracepoints. */
		if (!g_str_equal(name, "ftrace") && g_file_test(path, G_FILE_TEST_IS_DIR))
			g_ptr_array_add(names, g_strdup(name));
	}
	g_ptr_array_sort(names, compare_texts);
	return names;
}

char *tracefs_read_format(const char *system, const char *event)
{
	return file_read_text("%s/%s/%s/format", events_folder(), system, event);
}
