/* Writes what a call did: its rows of files, of the network and of memory, and its own. */
#pragma once

#include "record/sources/io/names.h"
#include "record/sources/records.h"

struct call_source;

/* Borrows both. `flags` are of enum event_flag. */
struct call_source *call_source_new(struct trace_writer *writer, struct names *names,
				    unsigned flags);
void call_source_free(struct call_source *source);

/*
 * `event` is a system call's, or a submission's to io_uring, with the time and the result of its
 * end.
 */
void call_source_write(struct call_source *source, const struct event_record *event,
		       const struct call_detail *detail, uint32_t stack);

void call_source_forget(struct call_source *source, const struct definition_set *kept);
