#include "record/recorder.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "record/dispatch.h"
#include "record/machine.h"
#include "record/pauses.h"
#include "record/processes/processes.h"
#include "record/programs.h"
#include "record/providers/providers.h"
#include "record/session_event.h"
#include "record/sources/io/faults.h"
#include "record/sources/lifetimes.h"
#include "record/sources/losses.h"
#include "record/sources/mappings.h"
#include "record/sources/probes.h"
#include "record/sources/samples.h"

#define LONGEST_ROUND_NS (100 * NS_PER_MS)
#define CENSUS_WAITS_FOR_ROOM_NS (400 * NS_PER_MS)
#define CATCH_UP_WITHIN_NS NS_PER_S
#define STATE_WITHIN_NS (2 * NS_PER_S)
#define FINISH_STACKS_WITHIN_NS (500 * NS_PER_MS)

enum {
	/* Between rounds the caches go cold, so fewer and longer ones cost less. */
	TICK_MS = 100,
	/* A perf map has no times, so it must be read soon after the samples that it names. */
	JIT_TICK_MS = 20,
	/* A program does not say when it resumes, and the census should follow soon. */
	PAUSED_TICK_MS = 10,
	/* Nor does it say when its buffers are filling. */
	LOGGING_TICK_MS = 10,
	URGENT_TICK_MS = 1,
	/*
	 * Urgent ones after a new program's exec, to open its libraries even if it is gone at once.
	 */
	LIBRARY_TICKS = 3,
	EVENTS_PER_TIME_CHECK = 256,
	THREADS_PER_CENSUS_STEP = 8,
	CENSUS_COST_SHARE = 10, /* they take at most one part in this of the time */
	MARK_STACK_TRIES = 50,
	MARK_STACK_PAUSE_US = 100,
	STATE_PAUSE_US = 2000,
};

struct recorder {
	const struct recording_options *options;
	int64_t start_ns;
	int64_t read_ns;
	struct trace_writer *writer;
	void (*between_rounds)(void *context);
	void *context;
	struct pauses pauses;
	struct programs *programs; /* may be NULL */

	struct probes *probes;
	struct mapping_source *mappings;
	struct sampler *sampler;
	struct fault_events *faults;
	struct names *names;
	struct change_queue *changes;
	struct losses *losses;
	struct providers *providers; /* may be NULL */
	struct record next; /* taken from the rings, if it has an event, but not yet written */
	bool are_programs_busy;
	bool is_behind; /* the last round ran out of time */
	bool has_gap;	/* the last round found one */
	bool needs_census;
	int64_t next_census_ns; /* no earlier than this */
	bool has_lost_lifetimes;

	struct namer *namer;
	struct processes *processes;
	struct dispatch *dispatch;

	int wake_fd;
	unsigned wake_watch;
	unsigned tick;
	unsigned library_ticks_left;
};

static void on_lifetime(void *context, const struct lifetime_record *record, size_t size)
{
	struct recorder *recorder = context;

	if (record->kind != LIFETIME_KNOCK)
		lifetime_queue(record, size, recorder->changes);
	if (recorder->providers)
		providers_note_lifetime(recorder->providers, record);
}

static struct apps *apps_of(const struct recorder *recorder)
{
	return recorder->providers ? providers_apps(recorder->providers) : NULL;
}

static void read_changes(struct recorder *recorder)
{
	probes_drain_lifetimes(recorder->probes);
	if (recorder->mappings)
		recorder->has_lost_lifetimes |= mapping_source_drain(
			recorder->mappings, recorder->changes, recorder->writer);
}

/* A run that began during a pause looks to the BPF program like one that the host has hidden. */
static bool is_guess_from_pause(const struct recorder *recorder, const struct event_record *event)
{
	return event->kind == RECORD_SWITCH && event->context_switch.is_estimated &&
	       (int64_t)event->time_ns < recorder->pauses.resumed_ns;
}

static void advance(struct recorder *recorder, int64_t time_ns)
{
	processes_advance(recorder->processes, recorder->read_ns = time_ns);
}

/* True if that took long. */
static bool write_record(struct recorder *recorder)
{
	struct record record = recorder->next;

	recorder->next.event = NULL;
	advance(recorder, (int64_t)record.event->time_ns);
	if (is_of_probe(record.event))
		providers_write_record(recorder->providers, &record);
	else if (!is_guess_from_pause(recorder, record.event))
		dispatch_record(recorder->dispatch, &record);
	return record.capture;
}

/* The kernel's events and the programs', merged by time. False if the round has to end early. */
static bool write_events(struct recorder *recorder, struct apps *apps, int64_t began_ns)
{
	struct event_rings *rings = probes_event_rings(recorder->probes);
	uint64_t chunks = trace_writer_totals(recorder->writer).chunks;
	bool may_have_records = true;

	for (unsigned count = 1;; count++) {
		int64_t logged_ns = apps ? apps_next_ns(apps) : INT64_MAX;
		bool took_long;

		if (!recorder->next.event && may_have_records)
			may_have_records = event_rings_next(rings, began_ns, &recorder->next);
		if (recorder->next.event && (int64_t)recorder->next.event->time_ns < logged_ns) {
			took_long = write_record(recorder);
		} else if (logged_ns != INT64_MAX) {
			logged_ns = apps_write_some(
				apps, recorder->next.event ? (int64_t)recorder->next.event->time_ns
							   : INT64_MAX);
			advance(recorder, MAX(logged_ns, recorder->read_ns));
			took_long = true;
		} else {
			return true;
		}
		/* Even in a flood a round ends, so that requests and the file get a turn. */
		if ((took_long || count % EVENTS_PER_TIME_CHECK == 0) &&
		    (clock_now_ns() - began_ns > LONGEST_ROUND_NS ||
		     trace_writer_totals(recorder->writer).chunks != chunks))
			return false;
	}
}

/* Each event must meet its process as it was then, so it goes between the changes around it. */
void recorder_read(struct recorder *recorder)
{
	struct apps *apps = apps_of(recorder);
	int64_t began_ns = clock_now_ns();

	if (recorder->start_ns && pauses_write_new(&recorder->pauses))
		recorder->needs_census |= !!(recorder->options->flags.events & FLAG_CSWITCH);
	read_changes(recorder);
	names_drain(recorder->names);
	kernel_frames_catch_up(dispatch_kernel_frames(recorder->dispatch), false);
	/* Before the events around a gap, so that no prefix of the file has those without it. */
	recorder->has_gap = losses_write_gaps(recorder->losses);
	recorder->needs_census |= recorder->has_gap;
	dispatch_news(recorder->dispatch)->has_met_jit = false;
	if (apps)
		apps_begin_round(apps, began_ns);
	recorder->is_behind = !write_events(recorder, apps, began_ns);
	recorder->are_programs_busy = apps && apps_end_round(apps);
	if (!recorder->is_behind)
		advance(recorder, began_ns);
	namer_dispatch(recorder->namer);
}

/* In a flood it can only try. */
static void read_up_to_now(struct recorder *recorder)
{
	int64_t now_ns = clock_now_ns();

	for (recorder_read(recorder);
	     recorder->read_ns < now_ns && clock_now_ns() - now_ns < CATCH_UP_WITHIN_NS;
	     recorder_read(recorder))
		recorder->between_rounds(recorder->context);
}

/*
 * Of one thread, or with `tid` 0 of all. It goes in steps, to make room for their stacks on the
 * way; but a flood of other events may not hold it up for long, and then stacks are given up.
 */
static void take_census(struct recorder *recorder, uint32_t tid, bool takes_stacks)
{
	AUTO_FD census = probes_open_census(recorder->probes, tid, takes_stacks);
	int64_t deadline_ns = clock_now_ns() + CENSUS_WAITS_FOR_ROOM_NS;
	char counted[THREADS_PER_CENSUS_STEP];
	ssize_t count;

	if (census < 0)
		return;
	/* The kernel gives up for a while after a million threads that write nothing. */
	while ((count = read(census, counted, sizeof(counted))) > 0 ||
	       (count < 0 && errno == EAGAIN))
		if (event_rings_are_filling(probes_event_rings(recorder->probes)) &&
		    clock_now_ns() < deadline_ns)
			recorder_read(recorder);
	recorder_read(recorder);
}

static void count_all_threads(struct recorder *recorder)
{
	int64_t began_ns = clock_now_ns();

	recorder->needs_census = false;
	take_census(recorder, 0, recorder->options->flags.stacks & STACKS_CSWITCH);
	recorder->next_census_ns = began_ns + (clock_now_ns() - began_ns) * CENSUS_COST_SHARE;
}

struct error *recorder_set_interval(struct recorder *recorder, int64_t interval_ns)
{
	struct sampler *sampler = NULL;

	if (!recorder->sampler)
		return NULL;
	TRY(sampler_open(probes_sample_program(recorder->probes), interval_ns, &sampler));
	sampler_free(recorder->sampler);
	recorder->sampler = sampler;
	if (interval_ns != recorder->options->interval_ns)
		read_up_to_now(recorder); /* the last samples that have the old weight */
	sampler_start(sampler);
	return NULL;
}

/* A CPU's perf events die when it goes offline. If new ones cannot be had, the old ones stay. */
static void arm_new_cpus(struct recorder *recorder)
{
	struct mapping_source *mappings = NULL;

	error_free(fault_events_arm(recorder->faults));
	if (recorder->mappings)
		error_free(mapping_source_open(&mappings));
	if (mappings) {
		read_changes(recorder);
		mapping_source_free(recorder->mappings);
		recorder->mappings = mappings;
		processes_recover(recorder->processes);
	}
	error_free(recorder_set_interval(recorder, recorder->options->interval_ns));
}

static unsigned next_tick_ms(const struct recorder *recorder)
{
	if (recorder->library_ticks_left || recorder->is_behind)
		return URGENT_TICK_MS;
	if (recorder->pauses.is_paused && recorder->programs &&
	    programs_are_connected(recorder->programs))
		return PAUSED_TICK_MS;
	if (recorder->are_programs_busy)
		return LOGGING_TICK_MS;
	return dispatch_news(recorder->dispatch)->has_met_jit ? JIT_TICK_MS : TICK_MS;
}

static gboolean on_tick(void *context)
{
	struct recorder *recorder = context;
	struct dispatch_news *news = dispatch_news(recorder->dispatch);

	recorder_read(recorder);
	if (news->has_new_cpu) {
		news->has_new_cpu = false;
		arm_new_cpus(recorder);
	}
	/* Without this, a thread that stays blocked would be in doubt for the rest of the trace. */
	if (recorder->needs_census && !recorder->has_gap && !recorder->is_behind &&
	    !recorder->pauses.is_paused && clock_now_ns() > recorder->next_census_ns)
		count_all_threads(recorder);
	recorder->library_ticks_left -= recorder->library_ticks_left > 0;
	recorder->tick = g_timeout_add(next_tick_ms(recorder), on_tick, recorder);
	return G_SOURCE_REMOVE;
}

static gboolean on_wake(int fd, GIOCondition condition, void *context)
{
	struct recorder *recorder = context;
	struct epoll_event rings[MOST_EVENT_RINGS + 2];

	for (int i = epoll_wait(fd, rings, G_N_ELEMENTS(rings), 0); i-- > 0;)
		if (rings[i].data.u32 == WAKE_FOR_NEW_PROGRAM)
			recorder->library_ticks_left = LIBRARY_TICKS + 1;
	g_source_remove(recorder->tick);
	on_tick(recorder);
	return G_SOURCE_CONTINUE;
}

static struct error *watch_rings(struct recorder *recorder)
{
	recorder->wake_fd = epoll_create1(EPOLL_CLOEXEC);
	TRY(probes_watch(recorder->probes, recorder->wake_fd));
	recorder->wake_watch = g_unix_fd_add(recorder->wake_fd, G_IO_IN, on_wake, recorder);
	recorder->tick = g_timeout_add(URGENT_TICK_MS, on_tick, recorder);
	return NULL;
}

static struct error *open_sources(struct recorder *recorder)
{
	const struct recording_options *options = recorder->options;

	TRY(probes_load(options, on_lifetime, recorder, &recorder->probes));
	recorder->losses = losses_new(recorder->probes, recorder->writer);
	if (options->flags.events & FLAG_LOADER)
		TRY(mapping_source_open(&recorder->mappings));
	if (options->flags.events & FLAG_PROFILE)
		TRY(sampler_open(probes_sample_program(recorder->probes), options->interval_ns,
				 &recorder->sampler));
	recorder->faults = fault_events_new(recorder->probes, options->flags.events);
	TRY(fault_events_arm(recorder->faults));
	TRY(names_open(probes_name_channel(recorder->probes), recorder->writer, &recorder->names));
	recorder->dispatch = dispatch_new(options, recorder->writer, recorder->probes,
					  recorder->processes, recorder->namer, recorder->names);
	if (options->flags.events & PROVIDER_FLAGS)
		TRY(providers_open(
			options,
			(struct sink){ recorder->writer, recorder->probes, recorder->processes,
				       dispatch_stacks(recorder->dispatch), &recorder->pauses },
			&recorder->providers));
	return watch_rings(recorder);
}

static void on_program_mark(void *recorder, int64_t time_ns, uint32_t tid, const char *text)
{
	recorder_mark(recorder, time_ns, tid, text);
}

static void open_gate(struct recorder *recorder)
{
	int fd;
	struct gate *gate = probes_gate(recorder->probes, &fd);

	gate->takes_mark_stacks = recorder->options->flags.stacks & STACKS_MARK;
	gate_set(gate, recorder->options->is_paused, clock_now_ns);
	recorder->pauses = (struct pauses){ gate, recorder->writer };
}

struct error *recorder_start(const struct recording_options *options, struct trace_writer *writer,
			     void (*between_rounds)(void *context), void *context,
			     struct recorder **out)
{
	AUTO(recorder) *recorder = g_new0(struct recorder, 1);

	recorder->options = options;
	recorder->wake_fd = -1;
	recorder->writer = writer;
	recorder->between_rounds = between_rounds;
	recorder->context = context;
	recorder->changes = change_queue_new();
	recorder->namer = namer_new(recorder->writer);
	recorder->processes = processes_new(recorder->writer, recorder->changes,
					    options->flags.events & FLAG_LOADER);
	TRY(open_sources(recorder));
	open_gate(recorder);

	/* Changes flow already, so nothing can fall between this list and them. */
	g_autoptr(GArray) existing = scope_list_processes(&options->scope);

	for (unsigned i = 0; i < existing->len; i++)
		processes_adopt(recorder->processes, g_array_index(existing, uint32_t, i));
	/* The same goes for the schedule, so that every thread's state is known at the start. */
	probes_set_recording(recorder->probes, true);
	if (!options->scope.is_command)
		count_all_threads(recorder);
	recorder->start_ns = recorder->read_ns = recorder->pauses.last_ns = clock_now_ns();
	if (recorder->sampler)
		sampler_start(recorder->sampler);
	session_event_write(writer, options, recorder->start_ns);
	machine_describe(recorder->writer, recorder->start_ns);
	dispatch_begin(recorder->dispatch, recorder->start_ns);
	pauses_write_new(&recorder->pauses);
	if (recorder->providers)
		providers_begin(recorder->providers);
	recorder->programs =
		programs_listen(&options->scope, recorder->probes, on_program_mark, recorder);
	TRY(trace_writer_flush(recorder->writer));
	*out = take(recorder);
	return NULL;
}

static void close_sources(struct recorder *recorder)
{
	g_clear_pointer(&recorder->programs, programs_free);
	g_clear_pointer(&recorder->providers, providers_free);
	g_clear_handle_id(&recorder->tick, g_source_remove);
	g_clear_handle_id(&recorder->wake_watch, g_source_remove);
	fd_close(&recorder->wake_fd);
	g_clear_pointer(&recorder->sampler, sampler_free);
	g_clear_pointer(&recorder->faults, fault_events_free);
	g_clear_pointer(&recorder->names, names_free);
	g_clear_pointer(&recorder->mappings, mapping_source_free);
	g_clear_pointer(&recorder->losses, losses_free);
	g_clear_pointer(&recorder->probes, probes_free);
}

void recorder_free(struct recorder *recorder)
{
	close_sources(recorder);
	g_clear_pointer(&recorder->dispatch, dispatch_free);
	processes_free(recorder->processes);
	namer_free(recorder->namer);
	change_queue_free(recorder->changes);
	g_free(recorder);
}

/* The thread is about to wait for our answer, and its stack can be read only once it does. */
static uint32_t take_stack_of_marker(struct recorder *recorder, uint32_t tid)
{
	struct dispatch_news *news = dispatch_news(recorder->dispatch);

	news->counted_tid = 0;
	for (int tries = 0; tries < MARK_STACK_TRIES; tries++) {
		take_census(recorder, tid, true);
		if (news->counted_tid == tid)
			return news->counted_stack;
		if (recorder->is_behind)
			break;
		g_usleep(MARK_STACK_PAUSE_US);
	}
	return STACK_NO_USER;
}

void recorder_mark(struct recorder *recorder, int64_t time_ns, uint32_t tid, const char *text)
{
	uint32_t stack = tid && (recorder->options->flags.stacks & STACKS_MARK)
				 ? take_stack_of_marker(recorder, tid)
				 : STACK_NO_USER;

	trace_write(recorder->writer, EVENT_MARK,
		    CLAMP(time_ns, recorder->start_ns, clock_now_ns()),
		    [MARK_TEXT] = trace_write_string(recorder->writer, text),
		    [MARK_TID] = stack ? tid : 0, [MARK_STACK] = stack);
}

void recorder_set_paused(struct recorder *recorder, bool is_paused)
{
	gate_set(recorder->pauses.gate, is_paused, clock_now_ns);
	g_source_remove(recorder->tick);
	on_tick(recorder);
}

/* True if records of processes were among them. */
static bool write_losses(struct recorder *recorder, int64_t now_ns)
{
	if (apps_of(recorder))
		apps_write_losses(apps_of(recorder), now_ns);
	return losses_write_counts(recorder->losses, now_ns);
}

struct providers *recorder_providers(const struct recorder *recorder)
{
	return recorder->providers;
}

unsigned recorder_await_states(struct recorder *recorder)
{
	int64_t deadline_ns = clock_now_ns() + STATE_WITHIN_NS;
	struct apps *apps = apps_of(recorder);

	while (apps && apps_count_unanswered(apps) && clock_now_ns() < deadline_ns) {
		g_usleep(recorder->is_behind ? 0 : STATE_PAUSE_US);
		recorder_read(recorder);
		recorder->between_rounds(recorder->context);
	}
	return apps ? apps_count_unanswered(apps) : 0;
}

void recorder_tidy(struct recorder *recorder)
{
	recorder_read(recorder);
	dispatch_write_counts(recorder->dispatch, recorder->read_ns, recorder->pauses.is_paused);
	if (write_losses(recorder, clock_now_ns()) || recorder->has_lost_lifetimes)
		processes_recover(recorder->processes);
	recorder->has_lost_lifetimes = false;
	processes_tidy(recorder->processes);
	dispatch_age_names(recorder->dispatch);
	if (recorder->providers)
		providers_tidy(recorder->providers);
}

void recorder_catch_up(struct recorder *recorder)
{
	if (recorder->programs)
		programs_drain(recorder->programs);
	read_up_to_now(recorder);
	recorder->has_lost_lifetimes |= write_losses(recorder, recorder->read_ns);
	recorder_catch_up_names(recorder);
}

void recorder_catch_up_names(struct recorder *recorder)
{
	processes_catch_up(recorder->processes);
	namer_catch_up(recorder->namer);
	kernel_frames_catch_up(dispatch_kernel_frames(recorder->dispatch), true);
}

void recorder_finish(struct recorder *recorder)
{
	if (recorder->programs)
		programs_drain(recorder->programs);
	g_clear_pointer(&recorder->programs, programs_free);
	if (recorder->sampler)
		sampler_stop(recorder->sampler);
	if (apps_of(recorder))
		apps_stop(apps_of(recorder));
	int64_t end_ns = clock_now_ns();

	probes_set_recording(recorder->probes, false);
	probes_list_open_calls(recorder->probes);
	for (recorder_read(recorder); recorder->is_behind; recorder_read(recorder)) {
		recorder->between_rounds(recorder->context);
		if (clock_now_ns() - end_ns > FINISH_STACKS_WITHIN_NS)
			dispatch_hurry(recorder->dispatch);
	}
	write_losses(recorder, end_ns);
	dispatch_finish(recorder->dispatch, end_ns, recorder->pauses.is_paused);
	processes_catch_up(recorder->processes);
	/* So that a kill during the wait for names loses no event. A failure shows at the close. */
	error_free(trace_writer_flush(recorder->writer));
	namer_finish(recorder->namer);
	kernel_frames_catch_up(dispatch_kernel_frames(recorder->dispatch), true);
	recorder->read_ns = end_ns;
}

GArray *recorder_list_processes(const struct recorder *recorder)
{
	GArray *pids = g_array_new(false, false, sizeof(uint32_t));

	processes_list_running(recorder->processes, pids);
	return pids;
}

void recorder_follow(struct recorder *recorder, const GArray *pids)
{
	recorder_read(recorder);
	for (unsigned i = 0; i < pids->len; i++) {
		uint32_t pid = g_array_index(pids, uint32_t, i);

		if (!probes_follow_process(recorder->probes, pid) &&
		    probes_add_root(recorder->probes, pid))
			processes_adopt(recorder->processes, pid);
	}
	count_all_threads(recorder);
}

void recorder_hold(const struct recorder *recorder, struct holdings *holdings)
{
	trace_writer_add_pinned(recorder->writer, holdings->definitions);
	processes_hold(recorder->processes, holdings);
	namer_hold(recorder->namer, holdings);
	dispatch_hold(recorder->dispatch, holdings);
	if (recorder->providers)
		providers_hold(recorder->providers, holdings);
}

void recorder_forget(struct recorder *recorder, const struct definition_set *kept)
{
	processes_forget(recorder->processes, kept);
	dispatch_forget(recorder->dispatch, kept);
}

struct recorder_status recorder_status(const struct recorder *recorder)
{
	const struct apps *apps = apps_of(recorder);

	return (struct recorder_status){
		.start_ns = recorder->start_ns,
		.read_ns = recorder->read_ns,
		.logged_ns = MIN(recorder->read_ns, apps ? apps_horizon_ns(apps) : INT64_MAX),
		.buffer_bytes = probes_buffer_bytes(recorder->probes),
		.free_buffer_bytes = event_rings_free_bytes(probes_event_rings(recorder->probes)),
		.is_paused = recorder->pauses.gate->change_count % 2,
		.has_resumed = recorder->pauses.resumed_ns,
		.has_programs_door = recorder->programs,
	};
}
