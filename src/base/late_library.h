/*
 * Libraries that are loaded when first needed. Those for archives and for HTTP bring dozens of
 * others, which would slow every command's start and have no place in the privileged recorder.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* `names` ends with NULL. Safe from any thread, and cheap once it has succeeded. */
struct error *late_library_load(const char *file, const char *const *names, void **functions);

#define LATE_MEMBER(function) __typeof__(function) *(function);
#define LATE_NAME(function) #function,

/*
 * Defines the struct `name`, which has a pointer to each function that `LIST(X)` hands to X, and
 * name_load(), which fills it.
 */
#define LATE_LIBRARY(name, file, LIST)                                                             \
	static struct {                                                                            \
		LIST(LATE_MEMBER)                                                                  \
	}(name);                                                                                   \
	static struct error *name##_load(void)                                                     \
	{                                                                                          \
		static const char *const names[] = { LIST(LATE_NAME) NULL };                       \
		return late_library_load(file, names, (void **)&(name));                           \
	}
