/* What the writers of a call's rows share. */
#pragma once

#include "record/sources/io/calls.h"

struct finished_call {
	struct trace_writer *writer;
	const struct event_record *event;
	const struct call_detail *detail;
	uint32_t stack;
	uint32_t name; /* this and the next are strings of the trace */
	uint32_t error;
};

/* The first values of any of its rows. `op` is a string of the trace. */
#define CALL_ROW(finished, op)                                                                     \
	(int64_t)(finished)->event->call.start_ns,                                                 \
		[IO_DURATION] =                                                                    \
			(int64_t)((finished)->event->time_ns - (finished)->event->call.start_ns),  \
		[IO_CPU] = (finished)->event->cpu, [IO_TID] = (finished)->event->tid,              \
		[IO_STACK] = (finished)->stack, [IO_OP] = (op)

void call_write_file_rows(const struct finished_call *call, struct names *names);
void call_write_memory_rows(const struct finished_call *call);
