#include "base/invoker.h"

#include <glib.h>
#include <stdint.h>
#include <unistd.h>

static bool read_id(const char *variable, unsigned *id)
{
	const char *text = g_getenv(variable);
	guint64 number;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX - 1, &number, NULL))
		return false;
	*id = (unsigned)number;
	return true;
}

bool invoker_find(uid_t *uid, gid_t *gid)
{
	return geteuid() == 0 && read_id("SUDO_UID", uid) && read_id("SUDO_GID", gid);
}
