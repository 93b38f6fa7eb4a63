#include "record/providers/providers.h"

#include "provider/events/knock.h"
#include "record/processes/procfs.h"
#include "record/providers/tracepoints.h"
#include "record/providers/usdt.h"

enum {
	REMEMBERED_CPUS = 256,
	MOST_WARNING_BYTES = 16 << 10,
};

struct providers {
	const struct recording_options *options;
	struct sink sink;
	struct thread_ids thread_ids;
	struct known_providers *known;
	struct apps *apps; /* these three may be NULL */
	struct tracepoints *tracepoints;
	struct usdt *usdt;
	GArray *early; /* the lifetime records that ask for a look into a program, until the start
			*/
	struct probe_stack {
		uint64_t time_ns;
		uint32_t stack;
	} stacks[REMEMBERED_CPUS]; /* the last on each */
};

static void on_code(void *usdt, uint32_t pid, const struct module *module)
{
	usdt_note_code(usdt, pid, module);
}

struct error *providers_open(const struct recording_options *options, struct sink sink,
			     struct providers **out)
{
	AUTO(providers) *providers = g_new0(struct providers, 1);
	const struct scope *scope = &options->scope;
	bool is_machine_wide = scope_is_whole_system(scope) && !probes_have_outside(sink.probes);

	providers->options = options;
	providers->known = known_providers_new();
	providers->early = g_array_new(false, false, sizeof(struct lifetime_record));
	thread_ids_init(&providers->thread_ids);
	providers->sink = sink;
	providers->sink.thread_ids = &providers->thread_ids;
	providers->sink.types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	providers->sink.troubles = g_string_new(NULL);
	TRY(provider_specs_parse(options->flags.providers, providers->known,
				 &providers->sink.specs));
	if (options->flags.events & FLAG_TRACEPOINTS)
		TRY(tracepoints_attach(&providers->sink, !is_machine_wide,
				       &providers->tracepoints));
	if (options->flags.events & FLAG_USDT) {
		providers->usdt = usdt_new(&providers->sink, is_machine_wide);
		usdt_prepare(providers->usdt, options->program, options->command_pid);
		processes_observe_code(sink.processes, on_code, providers->usdt);
	}
	*out = take(providers);
	return NULL;
}

void providers_free(struct providers *providers)
{
	processes_observe_code(providers->sink.processes, NULL, NULL);
	g_clear_pointer(&providers->apps, apps_free);
	g_clear_pointer(&providers->tracepoints, tracepoints_free);
	g_clear_pointer(&providers->usdt, usdt_free);
	g_clear_pointer(&providers->sink.specs, g_array_unref);
	g_hash_table_unref(providers->sink.types);
	g_string_free(providers->sink.troubles, true);
	thread_ids_clear(&providers->thread_ids);
	g_array_unref(providers->early);
	known_providers_free(providers->known);
	g_free(providers);
}

struct apps *providers_apps(const struct providers *providers)
{
	return providers->apps;
}

static void meet_program(struct providers *providers, const struct lifetime_record *record)
{
	if (record->kind == LIFETIME_FOUND) {
		apps_look_into(providers->apps, record->pid);
		return;
	}
	apps_answer(providers->apps, record->pid, record->tid,
		    (record->knock_start & KNOCK_PAGE_MASK) << KNOCK_PAGE_BITS, record->knock_key);
}

void providers_begin(struct providers *providers)
{
	if (!(providers->options->flags.events & FLAG_PROGRAM_EVENTS))
		return;
	providers->apps =
		apps_new(&providers->sink, providers->known, providers->options->buffer_bytes);
	for (unsigned i = 0; i < providers->early->len; i++)
		meet_program(providers,
			     &g_array_index(providers->early, struct lifetime_record, i));
	g_array_set_size(providers->early, 0);
}

void providers_note_lifetime(struct providers *providers, const struct lifetime_record *record)
{
	bool has_exited = record->kind == LIFETIME_EXIT && record->is_last_thread;
	bool may_have_providers = record->kind == LIFETIME_KNOCK ||
				  (record->kind == LIFETIME_FOUND && record->tid == record->pid &&
				   !record->is_kernel_thread);

	thread_ids_note(&providers->thread_ids, record);
	if (has_exited && providers->usdt)
		usdt_note_exit(providers->usdt, record->pid);
	if ((has_exited || record->kind == LIFETIME_EXEC) && providers->apps)
		apps_note_end(providers->apps, record->pid);
	if (may_have_providers && providers->apps)
		meet_program(providers, record);
	else if (may_have_providers && (providers->options->flags.events & FLAG_PROGRAM_EVENTS))
		g_array_append_vals(providers->early, record, 1);
}

/* A stack comes as a record of its own, a nanosecond before its event. */
void providers_write_record(struct providers *providers, const struct record *record)
{
	const struct event_record *event = record->event;
	struct probe_stack *last = &providers->stacks[event->cpu % REMEMBERED_CPUS];
	struct sink *sink = &providers->sink;

	if (is_stack_of_probe(event)) {
		*last = (struct probe_stack){
			event->time_ns + 1,
			stacks_write(sink->stacks, processes_of_event(sink->processes, event),
				     record)
		};
		return;
	}
	struct cursor bytes = cursor_over(event + 1, event->probe.size);
	uint32_t stack = !event->probe.has_stack	   ? STACK_NO_USER
			 : last->time_ns == event->time_ns ? last->stack
							   : STACK_CUT_LOST;

	if (event->kind == RECORD_TRACEPOINT)
		tracepoints_write(providers->tracepoints, event, bytes, stack);
	else
		usdt_write(providers->usdt, event, bytes, stack);
}

void providers_hold(const struct providers *providers, struct holdings *holdings)
{
	for (size_t cpu = 0; cpu < REMEMBERED_CPUS; cpu++)
		hold(holdings, FIELD_STACK, providers->stacks[cpu].stack);
}

void providers_tidy(struct providers *providers)
{
	thread_ids_tidy(&providers->thread_ids);
}

struct error *providers_change(struct providers *providers, const char *list)
{
	g_autoptr(GArray) specs = NULL;
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(uint32_t));

	TRY(provider_specs_parse(list, providers->known, &specs));
	for (unsigned i = 0; i < specs->len; i++)
		for (unsigned j = 0; j < providers->sink.specs->len; j++)
			provider_spec_at(specs, i)->is_found |=
				provider_spec_at(providers->sink.specs, j)->is_found &&
				g_str_equal(provider_spec_at(providers->sink.specs, j)->name,
					    provider_spec_at(specs, i)->name);
	g_array_unref(providers->sink.specs);
	providers->sink.specs = take(specs);
	apps_apply(providers->apps);
	processes_list_running(providers->sink.processes, pids);
	for (unsigned i = 0; i < pids->len; i++)
		apps_look_into(providers->apps, g_array_index(pids, uint32_t, i));
	return NULL;
}

struct error *providers_ask_for_state(struct providers *providers, const char *list,
				      unsigned *asked)
{
	g_autoptr(GArray) specs = NULL;

	TRY(provider_specs_parse(list, providers->known, &specs));
	*asked = providers->apps ? apps_ask_for_state(providers->apps, specs) : 0;
	return NULL;
}

char *providers_explain(const struct providers *providers, bool is_start)
{
	GString *lines = g_string_new(providers->sink.troubles->str);

	for (unsigned i = 0; i < providers->sink.specs->len && lines->len < MOST_WARNING_BYTES;
	     i++) {
		const struct provider_spec *spec = provider_spec_at(providers->sink.specs, i);

		if (spec->is_found || (is_start && spec->is_installed))
			continue;
		if (spec->probe)
			g_string_append_printf(
				lines, "warning: no tracepoint or USDT probe %s:%s %s", spec->name,
				spec->probe, is_start ? "is known yet" : "was found");
		else
			g_string_append_printf(
				lines,
				is_start ? "warning: the provider '%s' is not known yet"
					 : "warning: no program registered the provider '%s'",
				spec->name);
		g_string_append(lines, is_start ? ", and is recorded once a program has it\n"
						: "; `xlens providers` lists them\n");
	}
	return g_string_free(lines, false);
}
