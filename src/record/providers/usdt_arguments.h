/* Where a USDT probe's arguments are, from the assembler's operands that its note has. */
#pragma once

#include "record/sources/probe_shape.h"
#include "symbols/usdt_notes.h"
#include "trace/logged/event_type.h"

struct usdt_layout {
	struct probe_shape shape;
	unsigned left_out;
	uint8_t sizes[MOST_PROBE_ARGUMENTS]; /* of each in the payload; 0 if only its text is there
					      */
};

/* Adds their fields to `type`. One that cannot be read, as in a vector register or a global
 * variable, is left out. */
struct usdt_layout usdt_describe_arguments(const struct usdt_probe *probe, struct event_type *type);
