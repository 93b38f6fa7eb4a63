/* The names that the BPF programs give to files, as strings of the trace. */
#pragma once

#include "record/holdings.h"
#include "record/sources/records.h"
#include "trace/writer.h"

struct name_channel {
	int ring;
	uint64_t *sent; /* NAME_SLOTS of them */
};

struct names;

struct error *names_open(struct name_channel channel, struct trace_writer *writer,
			 struct names **out);
void names_free(struct names *names);
DEFINE_AUTO(names)

/* Takes in the paths that have come. Each comes before any event that uses its name. */
void names_drain(struct names *names);

/* 0 for NAME_NONE. */
uint32_t names_string(struct names *names, uint64_t name);

/* True if a generation has ended. Names that are not used or renewed in the next are forgotten. */
bool names_age(struct names *names);
void names_renew(struct names *names, const struct call_detail *call);

void names_hold(const struct names *names, struct holdings *holdings);
