// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The programs of all sources, in one object because they share maps. Each area has one file. */
#include "record/sources/census.bpf.h"
#include "record/sources/interrupts.bpf.h"
#include "record/sources/io/calls.bpf.h"
#include "record/sources/io/counters.bpf.h"
#include "record/sources/io/disk.bpf.h"
#include "record/sources/io/faults.bpf.h"
#include "record/sources/io/uring.bpf.h"
#include "record/sources/lifetime_stacks.bpf.h"
#include "record/sources/lifetimes.bpf.h"
#include "record/sources/power.bpf.h"
#include "record/sources/providers.bpf.h"
#include "record/sources/samples.bpf.h"
#include "record/sources/scheduler.bpf.h"

char program_license[] SEC("license") = "Dual MIT/GPL";
