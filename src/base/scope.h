/* Owners that the end of a scope releases, so that early returns are safe. */
#pragma once

#include <glib.h>
#include <unistd.h>

/* Lets `AUTO(type) *name` call type_free() when `name` goes out of scope. */
#define DEFINE_AUTO(type)                                                                          \
	static inline void type##_cleanup(struct type **owner)                                     \
	{                                                                                          \
		if (*owner)                                                                        \
			type##_free(*owner);                                                       \
	}

#define AUTO(type) __attribute__((cleanup(type##_cleanup))) struct type
#define AUTO_FD __attribute__((cleanup(fd_close))) int

/* Hands an owned pointer on, leaving NULL behind. */
#define take(owner) g_steal_pointer(&(owner))
#define take_fd(owner) g_steal_fd(&(owner))

static inline void fd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
