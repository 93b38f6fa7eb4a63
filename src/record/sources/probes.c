#include "record/sources/probes.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/stat.h>

#include "probes.skel.h"
#include "trace/events.h"

#define FIRST_PID_NAMESPACE 0xeffffffcU /* PROC_PID_INIT_INO */
#define TRACEPOINT_SECTION "tp_btf/"

G_STATIC_ASSERT(OUTSIDE_ID == OUTSIDE_PID);

enum {
	LIFETIME_RING_BYTES = 8 << 20,
	SCHEDULE_FLAGS = FLAG_CSWITCH | FLAG_DISPATCHER | FLAG_INTERRUPT | FLAG_DPC,
	NAME_RING_BYTES = 8 << 20,
	NAMING_FLAGS = CALL_FLAGS | FLAG_DISK_IO | FLAG_HARD_FAULTS,
	URING_FLAGS = FLAG_FILE_IO | FLAG_FILENAME | FLAG_NETWORKTRACE,
};

struct probes {
	struct probes_bpf *programs;
	struct ring_plan ring_plan;
	struct event_rings *events;
	struct ring_buffer *lifetimes;
	lifetime_handler *on_lifetime;
	void *context;
	int cpu_count;
	struct probe_losses *losses;
	struct recipe_book *recipe_book;
	uint64_t *sent_names;
	struct gate *gate;
	uint32_t shape_count;
};

/* A program is loaded only while a flag needs it, since each slows the whole machine a little. */
static const struct program_use {
	const char *name_prefix;
	unsigned events;
	unsigned stacks;
	bool is_optional; /* not every kernel has its tracepoint */
} program_uses[] = {
	{ "on_sample", FLAG_PROFILE },
	{ "on_switch", FLAG_CSWITCH },
	{ "on_waking", FLAG_DISPATCHER },
	{ "on_migration", FLAG_DISPATCHER },
	{ "handler_softirq_raise", FLAG_DISPATCHER },
	{ "handler_napi_poll", FLAG_DPC, .is_optional = true },
	/* A waker is named by the handler that the CPU is in. */
	{ "handler_", FLAG_INTERRUPT | FLAG_DPC | FLAG_DISPATCHER, .is_optional = true },
	{ "call_", CALL_FLAGS },
	{ "list_open_calls", CALL_FLAGS },
	{ "uring_", URING_FLAGS, .is_optional = true },
	{ "disk_", FLAG_DISK_IO },
	/* The address of a fault also names the file that it reads or dirties. */
	{ "fault_in_", FLAG_HARD_FAULTS | FLAG_DISK_IO },
	{ "on_hard_fault", FLAG_HARD_FAULTS },
	{ "on_soft_fault", FLAG_ALL_FAULTS },
	{ "final_counts", FLAG_PERF_COUNTER },
	{ "take_census", SCHEDULE_FLAGS | NAMING_FLAGS | FLAG_PERF_COUNTER | PROVIDER_FLAGS,
	  ~STACKS_PROFILE },
	{ "on_knock", FLAG_PROGRAM_EVENTS },
	{ "on_tracepoint", FLAG_TRACEPOINTS },
	{ "on_usdt", FLAG_USDT },
	{ "stack_of_birth", 0, STACKS_PROCESS_CREATE | STACKS_THREAD_CREATE },
	{ "stack_of_exit", 0, STACKS_PROCESS_DELETE | STACKS_THREAD_DELETE },
	{ "stack_of_mapping", 0, STACKS_IMAGE_LOAD | STACKS_IMAGE_UNLOAD },
	{ "on_idle_state", FLAG_IDLE_STATES, .is_optional = true },
	{ "on_frequency", FLAG_POWER, .is_optional = true },
	{ "on_hotplug_step", FLAG_PROC_THREAD, .is_optional = true },
	{ "on_suspend_step", FLAG_PROC_THREAD, .is_optional = true },
};

/* NULL for the programs of lifetimes, which every session has. */
static const struct program_use *use_of(const struct bpf_program *program)
{
	for (size_t i = 0; i < G_N_ELEMENTS(program_uses); i++)
		if (g_str_has_prefix(bpf_program__name(program), program_uses[i].name_prefix))
			return &program_uses[i];
	return NULL;
}

static bool has_tracepoint(const struct btf *kernel, const struct bpf_program *program)
{
	g_autofree char *type =
		g_strconcat("btf_trace_",
			    bpf_program__section_name(program) + strlen(TRACEPOINT_SECTION), NULL);

	return kernel && btf__find_by_name_kind(kernel, type, BTF_KIND_TYPEDEF) > 0;
}

/* The loader cannot look up a member of an enumeration that has no name. 0 if there is none. */
static uint32_t find_bit(const struct btf *kernel, const char *name)
{
	for (uint32_t id = 1; kernel && id < btf__type_cnt(kernel); id++) {
		const struct btf_type *type = btf__type_by_id(kernel, id);

		for (int i = 0; btf_is_enum(type) && !type->name_off && i < btf_vlen(type); i++)
			if (g_str_equal(btf__name_by_offset(kernel, btf_enum(type)[i].name_off),
					name))
				return 1U << btf_enum(type)[i].val;
	}
	return 0;
}

static void choose_programs(struct probes_bpf *programs, const struct flag_set *flags)
{
	struct btf *kernel = btf__load_vmlinux_btf();
	struct bpf_program *program;

	bpf_object__for_each_program(program, programs->obj)
	{
		const struct program_use *use = use_of(program);

		if (use)
			bpf_program__set_autoload(
				program,
				((use->events & flags->events) || (use->stacks & flags->stacks)) &&
					(!use->is_optional || has_tracepoint(kernel, program)));
	}
	bpf_program__set_autoattach(programs->progs.take_census, false);
	bpf_program__set_autoattach(programs->progs.list_open_calls, false);
	programs->rodata->settings.traced_bio_flag = find_bit(kernel, "BIO_TRACE_COMPLETION");
	programs->rodata->kernel_has_casts =
		kernel && btf__find_by_name_kind(kernel, "bpf_rdonly_cast", BTF_KIND_FUNC) > 0;
	btf__free(kernel);
}

static int print_libbpf_message(enum libbpf_print_level level, const char *format,
				va_list arguments)
{
	if (level == LIBBPF_DEBUG || !g_getenv("XLENS_DEBUG"))
		return 0;
	return vfprintf(stderr, format, arguments);
}

static struct error *configure(struct probes *probes, const struct recording_options *options)
{
	struct probes_bpf *programs = probes->programs;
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
		.recorder_pid = (uint32_t)getpid(),
		.events = options->flags.events,
		.stacks = options->flags.stacks,
		.checks_recipes = options->checks_stacks,
		.ring_count = probes->ring_plan.count,
		.ring_bytes = probes->ring_plan.bytes,
	};
	choose_programs(programs, &options->flags);
	bpf_map__set_max_entries(programs->maps.lifetime_ring, LIFETIME_RING_BYTES);
	bpf_map__set_max_entries(programs->maps.losses, (uint32_t)probes->cpu_count);
	if (options->flags.events & NAMING_FLAGS)
		bpf_map__set_max_entries(programs->maps.name_ring, NAME_RING_BYTES);
	if (options->flags.events & FLAG_TRACEPOINTS)
		bpf_map__set_max_entries(programs->maps.kernel_tids, MOST_KERNEL_TIDS);
	if (options->flags.events & (FLAG_TRACEPOINTS | FLAG_USDT))
		bpf_map__set_max_entries(programs->maps.probe_shapes, MOST_PROBE_SHAPES);
	bpf_map__set_autocreate(programs->maps.recipe_book,
				options->flags.stacks & REMEMBERED_STACKS);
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

static int deliver_lifetime(void *context, void *record, size_t size)
{
	const struct probes *probes = context;

	probes->on_lifetime(probes->context, record, size);
	return 0;
}

static size_t shared_bytes(const struct bpf_map *map)
{
	return (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
}

static void *share(const struct bpf_map *map)
{
	void *memory = mmap(NULL, shared_bytes(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static struct error *open_maps(struct probes *probes)
{
	struct probes_bpf *programs = probes->programs;
	bool has_book = bpf_map__autocreate(programs->maps.recipe_book);

	TRY(event_rings_open(probes->ring_plan, bpf_map__fd(programs->maps.event_rings),
			     &probes->events));
	probes->lifetimes = ring_buffer__new(bpf_map__fd(programs->maps.lifetime_ring),
					     deliver_lifetime, probes, NULL);
	probes->losses = share(programs->maps.losses);
	probes->recipe_book = has_book ? share(programs->maps.recipe_book) : NULL;
	probes->sent_names = share(programs->maps.sent_names);
	probes->gate = share(programs->maps.gate);
	if (!probes->lifetimes || !probes->losses || !probes->gate || !probes->sent_names ||
	    (has_book && !probes->recipe_book))
		return error_from_errno("cannot map the event buffers");
	return NULL;
}

static struct error *refusal(const char *action)
{
	struct error *error = error_from_errno("the kernel refused to %s the BPF programs", action);

	if (error->kind == ERROR_DENIED)
		return error_advise(error, "run as root, outside any user namespace or sandbox");
	return error_advise(error, "XLENS_DEBUG=1 shows the kernel's reasons");
}

struct error *probes_load(const struct recording_options *options, lifetime_handler *on_lifetime,
			  void *context, struct probes **out)
{
	AUTO(probes) *probes = g_new0(struct probes, 1);

	libbpf_set_print(print_libbpf_message);
	probes->on_lifetime = on_lifetime;
	probes->context = context;
	probes->ring_plan = event_rings_plan(options->buffer_bytes);
	probes->cpu_count = libbpf_num_possible_cpus();
	probes->programs = probes_bpf__open();
	if (!probes->programs || probes->cpu_count < 0)
		return error_from_errno("cannot prepare the BPF programs");
	TRY(configure(probes, options));
	if (probes_bpf__load(probes->programs) < 0)
		return refusal("load");
	TRY(add_roots(probes->programs, &options->scope));
	TRY(open_maps(probes));
	if (probes_bpf__attach(probes->programs) < 0)
		return refusal("attach");
	*out = take(probes);
	return NULL;
}

void probes_free(struct probes *probes)
{
	if (probes->losses)
		munmap(probes->losses, shared_bytes(probes->programs->maps.losses));
	if (probes->recipe_book)
		munmap(probes->recipe_book, shared_bytes(probes->programs->maps.recipe_book));
	if (probes->sent_names)
		munmap(probes->sent_names, shared_bytes(probes->programs->maps.sent_names));
	if (probes->gate)
		munmap(probes->gate, shared_bytes(probes->programs->maps.gate));
	g_clear_pointer(&probes->events, event_rings_free);
	ring_buffer__free(probes->lifetimes);
	probes_bpf__destroy(probes->programs);
	g_free(probes);
}

void probes_set_recording(struct probes *probes, bool is_recording)
{
	probes->programs->bss->has_started = is_recording;
}

struct gate *probes_gate(const struct probes *probes, int *fd)
{
	*fd = bpf_map__fd(probes->programs->maps.gate);
	return probes->gate;
}

bool probes_follow_process(const struct probes *probes, uint32_t pid)
{
	const struct bpf_map *threads = probes->programs->maps.threads;
	g_autofree void *state = g_malloc(bpf_map__value_size(threads));
	AUTO_FD process = pidfd_open((pid_t)pid, 0);

	return process >= 0 && bpf_map_lookup_elem(bpf_map__fd(threads), &process, state) == 0;
}

bool probes_add_root(struct probes *probes, uint32_t pid)
{
	return bpf_map_update_elem(bpf_map__fd(probes->programs->maps.roots), &pid,
				   &(uint32_t){ ROOT_RUNNING }, BPF_ANY) == 0;
}

int probes_sample_program(const struct probes *probes)
{
	return bpf_program__fd(probes->programs->progs.on_sample);
}

int probes_fault_program(const struct probes *probes, bool is_hard)
{
	return bpf_program__fd(is_hard ? probes->programs->progs.on_hard_fault
				       : probes->programs->progs.on_soft_fault);
}

bool probes_have_outside(const struct probes *probes)
{
	return probes->programs->rodata->settings.outside_pid;
}

void probes_note_answer(struct probes *probes, uint64_t knock)
{
	bpf_map_update_elem(bpf_map__fd(probes->programs->maps.answered_knocks), &knock,
			    &(uint8_t){ true }, BPF_ANY);
	probes->programs->bss->first_knock_ns = 0;
}

struct error *probes_add_shape(struct probes *probes, const struct probe_shape *shape,
			       uint32_t *number)
{
	*number = probes->shape_count;
	if (bpf_map_update_elem(bpf_map__fd(probes->programs->maps.probe_shapes), number, shape,
				BPF_ANY) < 0)
		return error_new(ERROR_FAILED,
				 "a session has at most %d tracepoints and USDT probes",
				 MOST_PROBE_SHAPES);
	probes->shape_count++;
	return NULL;
}

struct bpf_program *probes_shaped_program(const struct probes *probes, bool is_usdt)
{
	return is_usdt ? probes->programs->progs.on_usdt : probes->programs->progs.on_tracepoint;
}

struct name_channel probes_name_channel(const struct probes *probes)
{
	return (struct name_channel){ bpf_map__fd(probes->programs->maps.name_ring),
				      probes->sent_names };
}

uint64_t probes_buffer_bytes(const struct probes *probes)
{
	return (uint64_t)probes->ring_plan.count * probes->ring_plan.bytes;
}

struct error *probes_watch(const struct probes *probes, int epoll)
{
	struct epoll_event edge = { .events = EPOLLIN | EPOLLET, .data.u32 = WAKE_FOR_NEW_PROGRAM };

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, bpf_map__fd(probes->programs->maps.lifetime_ring),
		      &edge) < 0 ||
	    epoll_ctl(epoll, EPOLL_CTL_ADD, probes_name_channel(probes).ring,
		      &(struct epoll_event){ .events = edge.events }) < 0)
		return error_from_errno("cannot watch the event buffers");
	return event_rings_watch(probes->events, epoll);
}

void probes_drain_lifetimes(struct probes *probes)
{
	ring_buffer__consume(probes->lifetimes);
}

struct event_rings *probes_event_rings(struct probes *probes)
{
	return probes->events;
}

struct recipe_book *probes_recipe_book(struct probes *probes)
{
	return probes->recipe_book;
}

struct probe_losses *probes_losses(struct probes *probes, int *cpu_count)
{
	*cpu_count = probes->cpu_count;
	return probes->losses;
}

static int open_iterator(const struct bpf_program *program, uint32_t tid)
{
	union bpf_iter_link_info which = { .task.tid = tid };
	LIBBPF_OPTS(bpf_iter_attach_opts, options, .link_info = &which,
		    .link_info_len = sizeof(which));
	struct bpf_link *link =
		bpf_program__autoload(program) ? bpf_program__attach_iter(program, &options) : NULL;
	int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;

	bpf_link__destroy(link);
	return MAX(fd, -1);
}

int probes_open_census(struct probes *probes, uint32_t tid, bool takes_stacks)
{
	probes->programs->bss->census_takes_stacks = takes_stacks;
	return open_iterator(probes->programs->progs.take_census, tid);
}

void probes_list_open_calls(struct probes *probes)
{
	AUTO_FD threads = open_iterator(probes->programs->progs.list_open_calls, 0);
	char nothing;

	while (threads >= 0 && read(threads, &nothing, 1) < 0 && errno == EAGAIN)
		continue;
}

void probes_deepen(struct probes *probes, uint32_t pid)
{
	uint8_t is_deep = 1;

	bpf_map_update_elem(bpf_map__fd(probes->programs->maps.deep_processes), &pid, &is_deep,
			    BPF_ANY);
}

struct skipped_runs probes_count_skipped_runs(const struct probes *probes)
{
	struct skipped_runs skips = { 0 };
	struct bpf_program *program;

	bpf_object__for_each_program(program, probes->programs->obj)
	{
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0)
			*(use_of(program) ? &skips.events : &skips.lifetimes) +=
				info.recursion_misses;
	}
	return skips;
}
