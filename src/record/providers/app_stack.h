/* The stack that a program copied for its own event. */
#pragma once

#include "record/providers/sink.h"

/* `in` is the record from its struct area_stack on. Returns a stack of the trace. */
uint32_t app_stack_write(const struct sink *sink, struct event_record *event, struct cursor in);
