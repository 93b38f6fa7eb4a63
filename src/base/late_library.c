#include "base/late_library.h"

#include <dlfcn.h>

struct error *late_library_load(const char *file, const char *const *names, void **functions)
{
	static GMutex lock;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	void *library = functions[0] ? NULL : dlopen(file, RTLD_NOW);

	/* The first is set last, and so stands for all. */
	for (size_t i = g_strv_length((char **)names); library && i-- > 0;)
		if (!(functions[i] = dlsym(library, names[i])))
			break;
	return functions[0] ? NULL : error_new(ERROR_FAILED, "%s; install %s", dlerror(), file);
}
