#include "record/sources/probes.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/stat.h>

#include "probes.skel.h"

#define FIRST_PID_NAMESPACE 0xeffffffcU /* PROC_PID_INIT_INO */

enum {
	LIFETIME_RING_BYTES = 8 << 20,
	SAMPLE_RING_BYTES_PER_CPU = 8 << 20,
	FEWEST_SAMPLE_RING_BYTES = 32 << 20,
	MOST_SAMPLE_RING_BYTES = 256 << 20,
};

struct probes {
	struct probes_bpf *programs;
	struct ring_buffer *samples;
	struct ring_buffer *lifetimes;
	struct probe_handlers handlers;
	int cpu_count;
	struct probe_losses *written_losses; /* per CPU */
	uint64_t written_misses;
};

static int print_libbpf_message(enum libbpf_print_level level, const char *format,
				va_list arguments)
{
	if (level == LIBBPF_DEBUG || !g_getenv("XLENS_DEBUG"))
		return 0;
	return vfprintf(stderr, format, arguments);
}

static uint32_t sample_ring_bytes(void)
{
	uint64_t wanted = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * SAMPLE_RING_BYTES_PER_CPU;

	/* The kernel takes only a power of two. */
	return 1U << g_bit_storage(CLAMP(wanted, FEWEST_SAMPLE_RING_BYTES, MOST_SAMPLE_RING_BYTES) -
				   1);
}

static struct error *configure(struct probes_bpf *programs, const struct recording_options *options)
{
	const struct scope *scope = &options->scope;
	struct stat namespace;

	if (stat("/proc/self/ns/pid", &namespace) < 0)
		return error_from_errno("cannot find this process's PID namespace");
	programs->rodata->settings = (struct probe_settings){
		.scope = scope->cgroup	    ? SCOPE_CGROUP
			 : scope->pid_count ? SCOPE_TREE
					    : SCOPE_SYSTEM,
		.cgroup_id = scope->cgroup_id,
		.pid_namespace = (uint32_t) namespace.st_ino,
		.outside_pid = namespace.st_ino == FIRST_PID_NAMESPACE ? 0 : OUTSIDE_PID,
		.wants_sample_stacks = options->flags.stacks & STACKS_PROFILE,
		.wake_above_bytes = sample_ring_bytes() / 4,
	};
	bpf_map__set_max_entries(programs->maps.lifetime_ring, LIFETIME_RING_BYTES);
	bpf_map__set_max_entries(programs->maps.sample_ring, sample_ring_bytes());
	return NULL;
}

static struct error *add_roots(struct probes_bpf *programs, const struct scope *scope)
{
	uint32_t state = scope->is_command ? ROOT_FROM_EXEC : ROOT_RUNNING;

	for (unsigned i = 0; i < scope->pid_count; i++)
		if (bpf_map_update_elem(bpf_map__fd(programs->maps.roots), &scope->pids[i], &state,
					BPF_ANY) < 0)
			return error_from_errno("cannot select process %u", scope->pids[i]);
	return NULL;
}

static int deliver_sample(void *context, void *record, size_t size)
{
	const struct probe_handlers *handlers = context;

	return handlers->on_sample(handlers->context, record, size) ? 0 : -EAGAIN;
}

static int deliver_lifetime(void *context, void *record, size_t size)
{
	const struct probe_handlers *handlers = context;

	handlers->on_lifetime(handlers->context, record, size);
	return 0;
}

static struct error *refusal(const char *action)
{
	struct error *error = error_from_errno("the kernel refused to %s the BPF programs", action);

	if (error->kind == ERROR_DENIED)
		return error_advise(error, "run as root, outside any user namespace or sandbox");
	return error_advise(error, "XLENS_DEBUG=1 shows the kernel's reasons");
}

struct error *probes_load(const struct recording_options *options, struct probe_handlers handlers,
			  struct probes **out)
{
	AUTO(probes) *probes = g_new0(struct probes, 1);

	libbpf_set_print(print_libbpf_message);
	probes->handlers = handlers;
	probes->cpu_count = libbpf_num_possible_cpus();
	probes->programs = probes_bpf__open();
	if (!probes->programs || probes->cpu_count < 0)
		return error_from_errno("cannot prepare the BPF programs");
	probes->written_losses = g_new0(struct probe_losses, probes->cpu_count);
	TRY(configure(probes->programs, options));
	if (probes_bpf__load(probes->programs) < 0)
		return refusal("load");
	TRY(add_roots(probes->programs, &options->scope));
	probes->samples =
		ring_buffer__new(probes_sample_fd(probes), deliver_sample, &probes->handlers, NULL);
	probes->lifetimes = ring_buffer__new(probes_lifetime_fd(probes), deliver_lifetime,
					     &probes->handlers, NULL);
	if (!probes->samples || !probes->lifetimes)
		return error_from_errno("cannot map the event buffers");
	if (probes_bpf__attach(probes->programs) < 0)
		return refusal("attach");
	*out = take(probes);
	return NULL;
}

void probes_free(struct probes *probes)
{
	ring_buffer__free(probes->samples);
	ring_buffer__free(probes->lifetimes);
	probes_bpf__destroy(probes->programs);
	g_free(probes->written_losses);
	g_free(probes);
}

int probes_sample_program(const struct probes *probes)
{
	return bpf_program__fd(probes->programs->progs.on_sample);
}

uint64_t probes_buffer_bytes(const struct probes *probes)
{
	return LIFETIME_RING_BYTES + bpf_map__max_entries(probes->programs->maps.sample_ring);
}

int probes_sample_fd(const struct probes *probes)
{
	return bpf_map__fd(probes->programs->maps.sample_ring);
}

int probes_lifetime_fd(const struct probes *probes)
{
	return bpf_map__fd(probes->programs->maps.lifetime_ring);
}

void probes_drain_lifetimes(struct probes *probes)
{
	ring_buffer__consume(probes->lifetimes);
}

void probes_drain_samples(struct probes *probes)
{
	ring_buffer__consume(probes->samples);
}

void probes_deepen(struct probes *probes, uint32_t pid)
{
	uint8_t is_deep = 1;

	bpf_map_update_elem(bpf_map__fd(probes->programs->maps.deep_processes), &pid, &is_deep,
			    BPF_ANY);
}

/* The kernel skips a program that is already running on a CPU; each time is a lost event. */
static uint64_t count_misses(const struct probes *probes)
{
	struct bpf_program *program;
	uint64_t misses = 0;

	bpf_object__for_each_program(program, probes->programs->obj)
	{
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0)
			misses += info.recursion_misses;
	}
	return misses;
}

static bool write_loss(struct trace_writer *writer, int64_t now_ns, int cpu, enum loss_kind kind,
		       uint64_t count)
{
	if (count)
		trace_write(writer, EVENT_LOSS, now_ns, [LOSS_CPU] = cpu, [LOSS_KIND] = kind,
			    [LOSS_COUNT] = (int64_t)count);
	return count > 0;
}

bool probes_write_losses(struct probes *probes, struct trace_writer *writer, int64_t now_ns)
{
	g_autofree struct probe_losses *totals = g_new0(struct probe_losses, probes->cpu_count);
	uint64_t misses = count_misses(probes);
	uint32_t only = 0;
	bool lost_lifetimes =
		write_loss(writer, now_ns, 0, LOSS_LIFETIMES, misses - probes->written_misses);

	probes->written_misses = misses;
	if (bpf_map_lookup_elem(bpf_map__fd(probes->programs->maps.losses), &only, totals) < 0)
		return lost_lifetimes;
	for (int cpu = 0; cpu < probes->cpu_count; cpu++) {
		const struct probe_losses *total = &totals[cpu];
		struct probe_losses *written = &probes->written_losses[cpu];

		write_loss(writer, now_ns, cpu, LOSS_EVENTS, total->events - written->events);
		write_loss(writer, now_ns, cpu, LOSS_STACKS, total->stacks - written->stacks);
		lost_lifetimes |= write_loss(writer, now_ns, cpu, LOSS_LIFETIMES,
					     total->lifetimes - written->lifetimes);
		*written = *total;
	}
	return lost_lifetimes;
}
