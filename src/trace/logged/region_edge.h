/* Which events start and stop a region. */
#pragma once

#include "trace/logged/event_type.h"

struct region_edge {
	enum {
		EDGE_OF_NOTHING,
		EDGE_OPENS,
		EDGE_CLOSES
	} side;
	char *region;	 /* its name, which the caller frees; NULL for neither side */
	bool is_guessed; /* from a name alone, so it counts only if the other side is there too */
};

/*
 * By the opcodes Start and Stop; or else by a last word, such as Begin or __done, in the name of
 * its opcode or its own.
 */
struct region_edge region_edge_of(const struct event_type *type);

/* Whether `typed` is `name`, alone or after `provider` and a colon, in any case. */
bool names_event(const char *typed, const char *provider, const char *name);
