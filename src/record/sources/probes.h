/*
 * The BPF programs of a session: choosing and loading them, and the maps that they share with it.
 */
#pragma once

#include "provider/sessions/gate.h"
#include "record/options.h"
#include "record/sources/event_rings.h"
#include "record/sources/io/names.h"
#include "record/sources/probe_shape.h"
#include "record/sources/recipe_book.h"

struct probes;

/* `size` covers at least the fixed part. */
typedef void lifetime_handler(void *context, const struct lifetime_record *record, size_t size);

/* Lifetimes flow from here on. Samples do once the timers run the sample program. */
struct error *probes_load(const struct recording_options *options, lifetime_handler *on_lifetime,
			  void *context, struct probes **out);
void probes_free(struct probes *probes);
DEFINE_AUTO(probes)

/* Turns all other events on or off, at one instant. */
void probes_set_recording(struct probes *probes, bool is_recording);

/* It and its descriptor belong to `probes`. */
struct gate *probes_gate(const struct probes *probes, int *fd);

/* Whether the programs have met the process, and found it in scope. Safe from any thread. */
bool probes_follow_process(const struct probes *probes, uint32_t pid);

/* False if there is no room for one more. */
bool probes_add_root(struct probes *probes, uint32_t pid);

/* Whether the session is in a PID namespace. */
bool probes_have_outside(const struct probes *probes);

/* The program that knocked with that key need wait no longer. */
void probes_note_answer(struct probes *probes, uint64_t knock);

/* The program for tracepoints or for USDT probes is attached with the number as its cookie. */
struct error *probes_add_shape(struct probes *probes, const struct probe_shape *shape,
			       uint32_t *number);
struct bpf_program *probes_shaped_program(const struct probes *probes, bool is_usdt);

int probes_sample_program(const struct probes *probes);
int probes_fault_program(const struct probes *probes, bool is_hard);
struct name_channel probes_name_channel(const struct probes *probes);
uint64_t probes_buffer_bytes(const struct probes *probes);

enum {
	WAKE_FOR_NEW_PROGRAM = 1
};

/* Has `epoll` report when a ring cannot wait. An event's `data.u32` is the value above, or 0. */
struct error *probes_watch(const struct probes *probes, int epoll);

void probes_drain_lifetimes(struct probes *probes);

/* These three belong to `probes`. The book is NULL if no stacks are to be remembered. */
struct event_rings *probes_event_rings(struct probes *probes);
struct recipe_book *probes_recipe_book(struct probes *probes);
struct probe_losses *probes_losses(struct probes *probes, int *cpu_count);

/*
 * A file of which each byte read puts one more thread's state in the rings; of thread `tid` alone,
 * unless that is 0. It is -1 if the session has no use for a census.
 */
int probes_open_census(struct probes *probes, uint32_t tid, bool takes_stacks);

/* Puts in the rings each call that has begun and not returned. */
void probes_list_open_calls(struct probes *probes);

/* From now on, copies all that the limit allows of this process's stacks of unknown size. */
void probes_deepen(struct probes *probes, uint32_t pid);

/* The kernel skips a program that is already running on a CPU; each time is a lost event. */
struct skipped_runs {
	__u64 lifetimes;
	__u64 events;
};

struct skipped_runs probes_count_skipped_runs(const struct probes *probes);
