/*
 * The latest part of a recording. Its chunks of events stay as the writer made them, in a file or
 * in memory. What they need from before, definitions and the past, is kept here and is written as
 * a head, in front of a copy of them, whenever they are to be a trace.
 */
#pragma once

#include "record/recorder.h"
#include "trace/past.h"

struct window;

/* Becomes the keeper of `writer`, which must have written nothing. */
struct window *window_new(struct trace_writer *writer);
void window_free(struct window *window);

/* Has `observe` see each event as it is written. It must not write any. */
void window_observe(struct window *window, written_event_handler *observe, void *context);

const struct definitions *window_definitions(const struct window *window);

/* As they were written, with the definitions among them. */
uint64_t window_bytes(const struct window *window);

/* 0 while nothing has been dropped. */
int64_t window_start_ns(const struct window *window);

/* Nothing in the file before this offset is needed. */
uint64_t window_first_offset(const struct window *window);

/* Drops the oldest batches, which it reads from `fd`. The latest stays unless `kept_bytes` is 0. */
void window_drop(struct window *window, int fd, uint64_t kept_bytes);

/*
 * Drops the definitions that neither the window nor `recorder` needs, whose ids are then used
 * again. The writer must have just been flushed.
 */
void window_collect(struct window *window, struct recorder *recorder);

enum head_use {
	HEAD_OF_COPY,	   /* it defines what the window's events use */
	HEAD_OF_RECORDING, /* and what later ones may */
};

/* Writes a header and a head from the start of `fd`, and gives their size. */
struct error *window_write_head(struct window *window, enum head_use use, int fd, uint64_t *bytes);

/* Where the chunks of events are: an array of struct file_part. */
GArray *window_list_parts(const struct window *window);

/* They have been copied to another file, from `offset` on. */
void window_note_move(struct window *window, uint64_t offset);
