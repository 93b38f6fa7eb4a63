/* The session and the machine, from the files' headers and the kernel's configuration records. */
#pragma once

#include "import/etl/import.h"

extern const struct area system_area;

/* The rest are for after the survey. */
void system_write_session(struct import *import, const char *flags, const char *stack_flags,
			  int64_t interval_ns);

/* When the kernel's session ran. The trace is longer if others were merged with it. */
struct time_range system_kernel_span(const struct import *import);

/* Whether a circular file has lost its oldest buffers. */
bool system_has_wrapped(const struct import *import);

/* The trace's string for a disk's number. */
uint32_t system_write_disk_name(struct import *import, uint32_t number);

/* The lowest address that can be the kernel's. */
uint64_t system_kernel_addresses(const struct import *import);
