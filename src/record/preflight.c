#include "record/preflight.h"

#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#define KERNEL_TYPES "/sys/kernel/btf/vmlinux"

enum {
	OLDEST_MAJOR = 6,
	OLDEST_MINOR = 1
};

static struct error *check_kernel(void)
{
	struct utsname system;
	char *rest;

	uname(&system);
	long major = strtol(system.release, &rest, 10);
	long minor = *rest ? strtol(rest + 1, NULL, 10) : 0;

	if (major < OLDEST_MAJOR || (major == OLDEST_MAJOR && minor < OLDEST_MINOR))
		return error_new(ERROR_FAILED,
				 "kernel %s is too old to record on; boot Linux %d.%d or later",
				 system.release, OLDEST_MAJOR, OLDEST_MINOR);
	if (access(KERNEL_TYPES, F_OK) < 0)
		return error_new(ERROR_FAILED,
				 "the kernel has no BTF (" KERNEL_TYPES
				 "); boot one built with CONFIG_DEBUG_INFO_BTF, or mount /sys");
	return NULL;
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, sets) == 0 &&
	       (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

static struct error *check_procfs(void)
{
	g_autofree char *self = g_file_read_link("/proc/self", NULL);

	if (self && strtol(self, NULL, 10) == getpid())
		return NULL;
	return error_new(
		ERROR_FAILED,
		"/proc is not that of this PID namespace; mount it, as `unshare --mount-proc` does");
}

struct error *preflight_check(void)
{
	TRY(check_kernel());
	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return error_new(
			ERROR_DENIED,
			"recording needs root privilege (CAP_BPF and CAP_PERFMON); run it with sudo");
	return check_procfs();
}
