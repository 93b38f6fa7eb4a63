/* The user half of lifetimes.bpf.h. */
#pragma once

#include "record/processes/changes.h"
#include "record/sources/records.h"

void lifetime_queue(const struct lifetime_record *record, size_t size,
		    struct change_queue *changes);
