/*
 * Reads a trace, whole, cut short or damaged. Opening finds the chunks; events are decoded only
 * when asked for, by kind and time. All times count from the start of the trace.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/units.h"
#include "base/vector.h"
#include "trace/events.h"

struct trace;

/* The files of another format that a trace was converted from. */
struct trace_source {
	const char *format; /* NULL if there are none */
	uint64_t records;
	uint64_t buffers;
	uint64_t bytes;
	unsigned damaged_parts;
	bool is_complete;
	uint64_t omitted_provider_events; /* since no question was to need them */
	uint64_t lost_buffers;
	uint64_t short_records; /* too short for their kind, and so left out */
	bool is_overwritten;	/* its oldest buffers, by its latest */
};

struct trace_summary {
	const char *path; /* if it was given one */
	bool is_archived; /* then the path is the archive's */
	struct trace_source source;
	uint32_t version;
	uint64_t bytes;
	uint64_t chunks;
	uint64_t events; /* definitions are not events */
	uint64_t rows[EVENT_KIND_COUNT];
	uint64_t stored_bytes[EVENT_KIND_COUNT];
	int64_t start_since_boot_ns;
	int64_t duration_ns;
	bool is_complete;	 /* the recording was closed properly */
	unsigned damaged_chunks; /* among those that have been read or checked so far */
};

/* Events of one kind, by field, in the order they were written. Ids in them are unchecked. */
struct events {
	size_t count;
	struct vector fields[EVENT_MAX_FIELDS];
	GPtrArray *payloads; /* what FIELD_BYTES values point into */
};

enum trace_check {
	TRACE_CHECK_AS_READ,
	TRACE_CHECK_ALL,     /* reads every byte at once, so that the summary counts all damage */
	TRACE_CHECK_NOTHING, /* of a scratch file */
};

struct error *trace_open(const char *path, enum trace_check check, struct trace **out);
struct error *trace_open_bytes(GBytes *bytes, enum trace_check check, struct trace **out);
void trace_free(struct trace *trace);
DEFINE_AUTO(trace)

const struct trace_summary *trace_summary(const struct trace *trace);

static inline int64_t trace_lost_buffers(const struct trace_summary *summary)
{
	return summary->damaged_chunks + (int64_t)summary->source.lost_buffers;
}

void trace_set_path(struct trace *trace, const char *path, bool is_archived);

/* From then on the summary counts the source's events, bytes and damage. */
void trace_set_source(struct trace *trace, struct trace_source source);

/*
 * Decodes the chunks of `kind` that overlap `range`, so some events may lie outside it. Damaged
 * chunks are left out and counted. The result must not outlive `trace`.
 */
struct events *trace_read(struct trace *trace, enum event_kind kind, struct time_range range);

/*
 * Adds to `ranges`, an array of struct time_range, the times at which damage found so far, or the
 * file's early end, may have taken events. They are judged by the chunks of `kind`, and err wide.
 */
void trace_list_missing_times(struct trace *trace, enum event_kind kind, GArray *ranges);

void events_free(struct events *events);
DEFINE_AUTO(events)

static inline int64_t events_get(const struct events *events, size_t row, unsigned field)
{
	return vector_get(&events->fields[field], row);
}

/* One row, with its time since boot. */
struct event trace_event_at(const struct trace *trace, enum event_kind kind,
			    const struct events *events, size_t row);

/*
 * Ids have holes where definitions were dropped or damaged. One from this on is past any that
 * those could explain, and is ignored, so that a small file cannot ask for a large table.
 */
static inline int64_t events_id_limit(const struct events *definitions)
{
	return 4 * (int64_t)definitions->count + (1 << 22);
}

/* What a FIELD_BYTES value that has been read stands for. It lives as long as its events. */
struct cursor bytes_of_value(int64_t value);

static inline struct cursor events_bytes(const struct events *events, size_t row, unsigned field)
{
	return bytes_of_value(events_get(events, row, field));
}
