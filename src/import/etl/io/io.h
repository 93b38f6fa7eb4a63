/* File operations, disk transfers, page faults, allocations and the network. */
#pragma once

#include "import/etl/import.h"

extern const struct area file_ops_area;
extern const struct area transfers_area;
extern const struct area memory_area;
extern const struct area network_area;

/* After the survey: whether a disk had a request of that thread's at the time. */
bool transfers_is_awaited(const struct import *import, uint32_t tid, int64_t time_ns);
