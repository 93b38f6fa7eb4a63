/* The kernel's descriptions of its tracepoints. Only root can read them. */
#pragma once

#include <glib.h>

/* A system's tracepoints, or with NULL the systems, in order and ending with NULL. */
GPtrArray *tracefs_list(const char *system);

/* NULL if it cannot be read. */
char *tracefs_read_format(const char *system, const char *event);
