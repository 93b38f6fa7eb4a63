// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The programs of all sources, in one object because they share maps. Each area has one file. */
#include "record/sources/lifetimes.bpf.h"
#include "record/sources/samples.bpf.h"

char program_license[] SEC("license") = "Dual MIT/GPL";
