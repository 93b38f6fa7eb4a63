/*
 * A ring drops the definitions that its events no longer use, and gives their ids to new ones. So
 * each part of the recorder that keeps an id for later does one of three things: it pins the id in
 * the writer for good, it adds it here each time it is asked, or it forgets it when told.
 */
#pragma once

#include "trace/definitions.h"

struct holdings {
	struct definition_set *definitions;
	GHashTable *tids; /* that a disk transfer may yet be credited to */
};

static inline void hold(struct holdings *holdings, enum field_type type, uint32_t id)
{
	definition_set_add(holdings->definitions, type, id);
}
