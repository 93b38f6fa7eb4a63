/*
 * Writes a trace. Events gather by kind and go out as chunks at each flush, definitions first,
 * so that every prefix of the file is a valid trace.
 *
 * Only flushing and finishing report failure. After one failed write nothing more is written.
 */
#pragma once

#include "base/error.h"
#include "trace/definitions.h"

struct trace_writer;

enum frame_trait {
	FRAME_TRAIT_RETURN = 1 << 0,
	FRAME_TRAIT_GUESSED = 1 << 1,
};

enum {
	FRAME_TRAIT_BITS = 2
};

struct trace_writer_totals {
	uint64_t events;
	uint64_t lost_events;
	uint64_t oversized_events; /* among those */
	uint64_t lost_stacks;
	uint64_t chunks;
	uint64_t bytes;
};

/* Borrows `fd`. */
struct trace_writer *trace_writer_new(int fd);
void trace_writer_free(struct trace_writer *writer);
DEFINE_AUTO(trace_writer)

/* `values` has one value for each field of the kind. */
void trace_write_values(struct trace_writer *writer, enum event_kind kind, const int64_t *values);

/* As in trace_write(writer, EVENT_MARK, [EVENT_TIME] = now_ns, [MARK_TEXT] = text). */
#define trace_write(writer, kind, ...)                                                             \
	trace_write_values(writer, kind, (const int64_t[EVENT_MAX_FIELDS]){ __VA_ARGS__ })

/* The same for a kind with a FIELD_BYTES, whose value is the size of `bytes`. */
void trace_write_with_bytes(struct trace_writer *writer, enum event_kind kind,
			    const int64_t *values, const void *bytes);

/* These two define an id the first time, and as a rule return that one from then on. */
uint32_t trace_write_string(struct trace_writer *writer, const char *text);
uint32_t trace_write_stack(struct trace_writer *writer, uint32_t parent, uint32_t frame);

/* The same for a constant, which is found by its address. It may be NULL. */
uint32_t trace_write_word(struct trace_writer *writer, const char *word);

/* Under an id that the caller has chosen, which it returns. */
uint32_t trace_write_string_as(struct trace_writer *writer, uint32_t id, const char *text);

/* These two define a new id each time. */
uint32_t trace_write_module(struct trace_writer *writer, enum module_kind kind, const char *name,
			    const char *path, const char *build_id);
uint32_t trace_write_frame(struct trace_writer *writer, uint32_t module, uint64_t address,
			   unsigned traits);

/* Keeps the whole of a module that is in no file, such as the vDSO. */
void trace_write_module_image(struct trace_writer *writer, uint32_t module, GBytes *image);

struct error *trace_writer_flush(struct trace_writer *writer);

/* Flushes, then marks the trace complete. */
struct error *trace_writer_finish(struct trace_writer *writer, int64_t end_ns);

struct trace_writer_totals trace_writer_totals(const struct trace_writer *writer);

/*
 * Keeps the file within `most_bytes`. Once it is nearly full only definitions are written, so that
 * the last frames get their names, and the trace ends with the last event that fitted.
 */
void trace_writer_limit(struct trace_writer *writer, uint64_t most_bytes);
bool trace_writer_is_full(const struct trace_writer *writer);

/* For a file that only this process reads, with TRACE_CHECK_NOTHING: its events get no checksums.
 */
void trace_writer_make_scratch(struct trace_writer *writer, bool compresses);

/* The rest is for a writer whose older output is dropped. */

/* The chunks that were written at once. Those of events come last. */
struct trace_batch {
	uint64_t end_offset;
	uint64_t bytes;
	uint64_t event_bytes;
	int64_t until_ns; /* what the kernel reported is in it or before it, up to this time */
};

/* `bytes` is as trace_write_with_bytes() was given it. */
typedef void written_event_handler(void *context, enum event_kind kind, const int64_t *values,
				   const void *bytes);

struct trace_keeper {
	struct definitions *definitions; /* gets each one, and gives the ids */
	written_event_handler *on_event;
	void (*on_batch)(void *context, struct trace_batch batch);
	void *context;
};

/* Before anything is written. */
void trace_writer_set_keeper(struct trace_writer *writer, struct trace_keeper keeper);

/* Has no batch grow much beyond this. */
void trace_writer_set_batch_bytes(struct trace_writer *writer, uint64_t bytes);

/* Returns `id`, which is then never dropped. */
uint32_t trace_writer_pin(struct trace_writer *writer, enum field_type type, uint32_t id);
void trace_writer_add_pinned(const struct trace_writer *writer, struct definition_set *set);

/* Goes on at `offset` of `fd`, and will write no index. It must have just been flushed. */
void trace_writer_move(struct trace_writer *writer, int fd, uint64_t offset);

/* Has it write nothing more, as after a failure of its own. */
void trace_writer_abandon(struct trace_writer *writer);
