/* What the CPUs did: samples, context switches, wake-ups, ISRs and DPCs. */
#pragma once

#include "import/etl/import.h"
#include "trace/reader.h"

extern const struct area samples_area;
extern const struct area switches_area;
extern const struct area interrupts_area;

/* 0 if there are no samples. */
int64_t samples_first_interval_ns(const struct import *import);

/* The thread that logged it, or else the one that its CPU was running; or ETL_NOBODY. */
uint32_t switches_thread_of(const struct import *import, const struct etl_record *record);

/* Writes a wake-up by a DPC, once the record at that DPC's end has told whose it is. */
void interrupts_write_wake(struct import *import, struct event wake);
