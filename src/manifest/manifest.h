/* Windows' instrumentation manifests, and the MOF files of classic providers. */
#pragma once

#include "base/error.h"
#include "manifest/schema.h"

enum {
	LARGEST_MANIFEST_MB = 16
};

/* Each adds the file's providers to `schemas`. An error gives the file, the line and the cause. */
struct error *manifest_read(const char *path, GPtrArray *schemas);
struct error *mof_read(const char *path, GPtrArray *schemas);

/* A manifest that is in no file; `path` is only for the error. */
struct error *manifest_parse(const char *path, GBytes *bytes, GPtrArray *schemas);

bool path_is_mof(const char *path);

/* The one or the other, by the file's name. */
struct error *schemas_read(const char *path, GPtrArray *schemas);
