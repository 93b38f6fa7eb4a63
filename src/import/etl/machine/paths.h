/* The names of files: by their keys, and with drive letters in place of the kernel's devices. */
#pragma once

#include "import/etl/import.h"

extern const struct area paths_area;

/* These are for after the survey. An NT path stays as it is if the trace does not map it. */
char *paths_for_people(const struct import *import, const char *nt_path);

/* The trace's string for the file that had `key` then; 0 if it has no name. */
uint32_t paths_find_file(struct import *import, uint64_t key, int64_t time_ns);

/* In that case this takes a name that the key is about to get, or else FILE_UNKNOWN. */
uint32_t paths_write_file(struct import *import, uint64_t key, int64_t time_ns);
