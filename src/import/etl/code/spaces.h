/* What each process has at an address, as the conversion goes on in time. */
#pragma once

#include "import/etl/import.h"

extern const struct area spaces_area;

/* Moves on to that time. Until the result changes, neither do the frames of `pid`; 0 is the kernel.
 */
uint32_t spaces_version(struct import *import, uint32_t pid, int64_t time_ns);

/* The trace's frame for an address of that process or of the kernel, at the time moved to. */
uint32_t spaces_write_frame(struct import *import, uint32_t pid, uint64_t address, bool is_return);

/* The file name of the module there, or "". */
const char *spaces_module_name(struct import *import, uint32_t pid, uint64_t address);
