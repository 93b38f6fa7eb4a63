/* What can be recorded, for `xlens providers` and the tools that it replaces. Rows are NAME : text.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "record/flags.h"

void list_flags(FILE *out, const struct flag *table);
void list_groups(FILE *out);
void list_installed(FILE *out);
void list_registered(FILE *out);
void list_tracepoints(FILE *out);

/* Those in the file at `path`, or with NULL in the system's folders. */
struct error *list_usdt(FILE *out, const char *path);
