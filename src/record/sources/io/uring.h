/* Joins the two ends of each request to io_uring, and writes it as a call. */
#pragma once

#include "record/holdings.h"
#include "record/sources/io/calls.h"
#include "record/sources/record.h"

struct uring_source;

/* Borrows `calls`. */
struct uring_source *uring_source_new(struct call_source *calls);
void uring_source_free(struct uring_source *source);

void uring_source_write(struct uring_source *source, const struct record *record, uint32_t stack);

/* Writes the requests that have not ended. */
void uring_source_finish(struct uring_source *source);

void uring_source_hold(const struct uring_source *source, struct holdings *holdings);
void uring_source_renew_names(const struct uring_source *source, struct names *names);
