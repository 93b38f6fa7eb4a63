/* The views of files, disks, faults, calls and counters. */
#pragma once

#include "report/views.h"

/* A line on the I/O that was selected, for the overview; empty if there was none to speak of. */
char *io_summarise(const struct report_request *request);

view_writer view_io;
view_writer view_io_stacks;
view_writer view_disk;
view_writer view_faults;
view_writer view_syscalls;
view_writer view_network;
view_writer view_allocations;
view_writer view_counters;
