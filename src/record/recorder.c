#include "record/recorder.h"

#include <glib-unix.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/files.h"
#include "record/machine.h"
#include "record/processes/processes.h"
#include "record/sources/lifetimes.h"
#include "record/sources/mappings.h"
#include "record/sources/probes.h"
#include "record/sources/samples.h"
#include "record/stacks/stacks.h"

#define LONGEST_ROUND_NS (100 * NS_PER_MS)
#define FINISH_STACKS_WITHIN_NS (500 * NS_PER_MS)

enum {
	/* Between rounds the caches go cold, so fewer and longer ones cost less. */
	TICK_MS = 100,
	/* A perf map has no times, so it must be read soon after the samples that it names. */
	JIT_TICK_MS = 20,
	URGENT_TICK_MS = 1,
	/* Urgent ones after a new program's exec, to open its libraries even if it is gone at once.
	 */
	LIBRARY_TICKS = 3,
};

struct recorder {
	const struct recording_options *options;
	int64_t start_ns;
	int64_t end_ns;
	struct trace_writer *writer;

	struct probes *probes;
	struct mapping_source *mappings;
	struct sampler *sampler;
	struct change_queue *changes;
	int64_t changes_read_ns; /* every change before this has been queued */
	int64_t round_began_ns;
	bool has_met_jit; /* in this round */
	bool is_behind;	  /* the round ran out of time */
	bool has_lost_lifetimes;

	struct namer *namer;
	struct processes *processes;
	struct stacks *stacks;

	int wake_fd;
	unsigned wake_watch;
	unsigned tick;
	unsigned library_ticks_left;
};

static void on_lifetime(void *context, const struct lifetime_record *record, size_t size)
{
	lifetime_queue(record, size, ((struct recorder *)context)->changes);
}

static void read_changes(struct recorder *recorder)
{
	recorder->changes_read_ns = clock_now_ns();
	probes_drain_lifetimes(recorder->probes);
	if (recorder->mappings)
		recorder->has_lost_lifetimes |= mapping_source_drain(
			recorder->mappings, recorder->changes, recorder->writer);
}

/* A sample must meet its process as it was then, so it goes between the changes around it. */
static bool on_sample(void *context, const struct sample_record *sample, size_t size)
{
	struct recorder *recorder = context;
	int64_t time_ns = (int64_t)sample->time_ns;
	bool needs_more_stack = false;

	if (time_ns > recorder->changes_read_ns)
		read_changes(recorder);
	processes_advance(recorder->processes, time_ns);
	struct process *process = processes_sampled(recorder->processes, sample);
	uint32_t stack = stacks_write(recorder->stacks, process, sample, size, &needs_more_stack);

	recorder->has_met_jit |= process && process->jit;
	if (needs_more_stack)
		probes_deepen(recorder->probes, sample->pid);
	trace_write(recorder->writer, EVENT_SAMPLE,
		    time_ns, [SAMPLE_CPU] = sample->cpu, [SAMPLE_TID] = sample->tid,
		    [SAMPLE_STACK] = stack, [SAMPLE_WEIGHT] = recorder->options->interval_ns);
	/* However fast samples come, a round ends, so that flushes and requests get their turn. */
	recorder->is_behind = clock_now_ns() - recorder->round_began_ns > LONGEST_ROUND_NS;
	return time_ns <= recorder->round_began_ns && !recorder->is_behind;
}

static void read_events(struct recorder *recorder)
{
	read_changes(recorder);
	recorder->round_began_ns = recorder->changes_read_ns;
	recorder->is_behind = recorder->has_met_jit = false;
	probes_drain_samples(recorder->probes);
	if (!recorder->is_behind)
		processes_advance(recorder->processes, recorder->round_began_ns);
	namer_dispatch(recorder->namer);
}

static unsigned next_tick_ms(const struct recorder *recorder)
{
	if (recorder->library_ticks_left || recorder->is_behind)
		return URGENT_TICK_MS;
	return recorder->has_met_jit ? JIT_TICK_MS : TICK_MS;
}

static gboolean on_tick(void *context)
{
	struct recorder *recorder = context;

	read_events(recorder);
	recorder->library_ticks_left -= recorder->library_ticks_left > 0;
	recorder->tick = g_timeout_add(next_tick_ms(recorder), on_tick, recorder);
	return G_SOURCE_REMOVE;
}

static gboolean on_wake(int fd, GIOCondition condition, void *context)
{
	struct recorder *recorder = context;
	struct epoll_event rings[2];

	epoll_wait(fd, rings, G_N_ELEMENTS(rings), 0);
	g_source_remove(recorder->tick);
	recorder->library_ticks_left = LIBRARY_TICKS + 1;
	on_tick(recorder);
	return G_SOURCE_CONTINUE;
}

/* A ring is readable whenever it holds anything. Only the wake-ups that BPF forces are wanted. */
static struct error *watch_rings(struct recorder *recorder)
{
	struct epoll_event edge = { .events = EPOLLIN | EPOLLET };

	recorder->wake_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_ctl(recorder->wake_fd, EPOLL_CTL_ADD, probes_sample_fd(recorder->probes),
		      &edge) ||
	    epoll_ctl(recorder->wake_fd, EPOLL_CTL_ADD, probes_lifetime_fd(recorder->probes),
		      &edge))
		return error_from_errno("cannot watch the event buffers");
	recorder->wake_watch = g_unix_fd_add(recorder->wake_fd, G_IO_IN, on_wake, recorder);
	recorder->tick = g_timeout_add(URGENT_TICK_MS, on_tick, recorder);
	return NULL;
}

static void describe_session(struct recorder *recorder)
{
	const struct recording_options *options = recorder->options;
	struct trace_writer *writer = recorder->writer;
	g_autofree char *scope = scope_describe(&options->scope);
	g_autofree char *flags = flags_format(kernel_flags, options->flags.events);
	g_autofree char *stacks = flags_format(stackwalk_flags, options->flags.stacks);
	g_autofree char *boot_id = file_read_text("/proc/sys/kernel/random/boot_id");

	trace_write(writer, EVENT_SESSION,
		    recorder->start_ns, [SESSION_NAME] = trace_write_string(writer, options->name),
		    [SESSION_SCOPE] = trace_write_string(writer, scope),
		    [SESSION_FLAGS] = trace_write_string(writer, flags),
		    [SESSION_LEFT_OUT] = trace_write_string(writer, options->flags.left_out),
		    [SESSION_STACKS] = trace_write_string(writer, stacks),
		    [SESSION_SAMPLER] =
			    recorder->sampler ? trace_write_string(writer, SAMPLER_NAME) : 0,
		    [SESSION_INTERVAL] = recorder->sampler ? options->interval_ns : 0,
		    [SESSION_WALL_CLOCK] = recorder->start_ns - clock_convert_ns(CLOCK_REALTIME, 0),
		    [SESSION_BOOT_ID] = trace_write_string(writer, boot_id),
		    [SESSION_RECORDER] = trace_write_string(writer, "xlens " XLENS_VERSION));
}

static struct error *open_sources(struct recorder *recorder)
{
	const struct recording_options *options = recorder->options;
	struct probe_handlers handlers = { on_sample, on_lifetime, recorder };

	TRY(probes_load(options, handlers, &recorder->probes));
	if (options->flags.events & FLAG_LOADER)
		TRY(mapping_source_open(&recorder->mappings));
	if (options->flags.events & FLAG_PROFILE) {
		TRY(sampler_open(probes_sample_program(recorder->probes), options->interval_ns,
				 &recorder->sampler));
		recorder->stacks = stacks_new(recorder->writer, recorder->namer);
	}
	return watch_rings(recorder);
}

struct error *recorder_start(const struct recording_options *options, int fd, struct recorder **out)
{
	AUTO(recorder) *recorder = g_new0(struct recorder, 1);

	recorder->options = options;
	recorder->wake_fd = -1;
	recorder->writer = trace_writer_new(fd);
	recorder->changes = change_queue_new();
	recorder->namer = namer_new(recorder->writer);
	recorder->processes = processes_new(recorder->writer, recorder->changes,
					    options->flags.events & FLAG_LOADER);
	TRY(open_sources(recorder));

	/* Changes flow already, so nothing can fall between this list and them. */
	g_autoptr(GArray) existing = scope_list_processes(&options->scope);

	for (unsigned i = 0; i < existing->len; i++)
		processes_adopt(recorder->processes, g_array_index(existing, uint32_t, i));
	recorder->start_ns = clock_now_ns();
	if (recorder->sampler)
		sampler_start(recorder->sampler);
	describe_session(recorder);
	machine_describe(recorder->writer, recorder->start_ns);
	TRY(trace_writer_flush(recorder->writer));
	*out = take(recorder);
	return NULL;
}

static void close_sources(struct recorder *recorder)
{
	g_clear_handle_id(&recorder->tick, g_source_remove);
	g_clear_handle_id(&recorder->wake_watch, g_source_remove);
	fd_close(&recorder->wake_fd);
	g_clear_pointer(&recorder->sampler, sampler_free);
	g_clear_pointer(&recorder->mappings, mapping_source_free);
	g_clear_pointer(&recorder->probes, probes_free);
}

void recorder_free(struct recorder *recorder)
{
	close_sources(recorder);
	g_clear_pointer(&recorder->stacks, stacks_free);
	processes_free(recorder->processes);
	namer_free(recorder->namer);
	change_queue_free(recorder->changes);
	trace_writer_free(recorder->writer);
	g_free(recorder);
}

void recorder_mark(struct recorder *recorder, int64_t time_ns, const char *text)
{
	trace_write(recorder->writer, EVENT_MARK,
		    CLAMP(time_ns, recorder->start_ns, clock_now_ns()),
		    [MARK_TEXT] = trace_write_string(recorder->writer, text));
}

struct error *recorder_flush(struct recorder *recorder)
{
	int64_t now_ns = clock_now_ns();

	if (probes_write_losses(recorder->probes, recorder->writer, now_ns) ||
	    recorder->has_lost_lifetimes)
		processes_recover(recorder->processes);
	recorder->has_lost_lifetimes = false;
	processes_tidy(recorder->processes);
	return trace_writer_flush(recorder->writer);
}

struct error *recorder_finish(struct recorder *recorder)
{
	if (recorder->sampler)
		sampler_stop(recorder->sampler);
	recorder->end_ns = clock_now_ns();
	do {
		if (recorder->stacks && clock_now_ns() - recorder->end_ns > FINISH_STACKS_WITHIN_NS)
			stacks_hurry(recorder->stacks);
		read_events(recorder);
	} while (recorder->is_behind);
	probes_write_losses(recorder->probes, recorder->writer, recorder->end_ns);
	processes_finish(recorder->processes);
	TRY(trace_writer_flush(recorder->writer));
	namer_finish(recorder->namer);
	return trace_writer_finish(recorder->writer, recorder->end_ns);
}

struct recorder_status recorder_status(const struct recorder *recorder)
{
	return (struct recorder_status){
		.totals = trace_writer_totals(recorder->writer),
		.elapsed_ns = (recorder->end_ns ?: clock_now_ns()) - recorder->start_ns,
		.buffer_bytes = probes_buffer_bytes(recorder->probes),
	};
}
