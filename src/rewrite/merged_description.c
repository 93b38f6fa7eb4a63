#include "rewrite/merged_description.h"

#include "base/stretches.h"
#include "rewrite/inputs.h"

/* The distinct parts of a text field of all the inputs, joined by `separator` as they are. */
static uint32_t write_union(const GPtrArray *inputs, enum event_kind kind, unsigned field,
			    const char *separator, struct trace_writer *writer)
{
	g_autoptr(GPtrArray) distinct = g_ptr_array_new_null_terminated(1, g_free, true);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < inputs->len; i++) {
		const struct input *input = inputs->pdata[i];
		const struct event *event =
			kind == EVENT_SESSION ? &input->session : &input->machine;
		g_auto(GStrv) parts = g_strsplit(input_text(input, event, field), separator, -1);

		for (char **part = parts; *part; part++) {
			if (g_hash_table_contains(seen, *part))
				continue;
			g_ptr_array_add(distinct, g_strdup(*part));
			g_hash_table_add(seen, distinct->pdata[distinct->len - 1]);
		}
	}
	g_autofree char *joined = g_strjoinv(separator, (char **)distinct->pdata);

	return trace_write_string(writer, joined);
}

static GArray *list_recorded(const GPtrArray *inputs, bool needs_whole_system)
{
	GArray *recorded = stretches_new();

	for (unsigned i = 0; i < inputs->len; i++) {
		const struct input *input = inputs->pdata[i];

		if (input->is_whole_system || !needs_whole_system)
			g_array_append_vals(recorded, input->recorded->data, input->recorded->len);
	}
	stretches_tidy(recorded);
	return recorded;
}

/* Otherwise a CPU would count as idle where only a narrower scope was recorded. */
static bool is_whole_system_throughout(const GPtrArray *inputs, const GArray *recorded)
{
	g_autoptr(GArray) whole = list_recorded(inputs, true);

	return whole->len &&
	       stretches_within(whole, ALL_TIME) == stretches_within(recorded, ALL_TIME);
}

static void write_session(const GPtrArray *inputs, bool is_whole_system,
			  struct trace_writer *writer)
{
	static const unsigned lists[] = { SESSION_NAME,	  SESSION_FLAGS,   SESSION_LEFT_OUT,
					  SESSION_STACKS, SESSION_SAMPLER, SESSION_PROVIDERS };
	const struct input *first = inputs->pdata[0];
	struct event session = first->session;
	copier_translate(first->copier, &session);
	session.values[EVENT_TIME] = first->range.from_ns;
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		session.values[lists[i]] =
			write_union(inputs, EVENT_SESSION, lists[i], "+", writer);
	for (unsigned i = 0; i < inputs->len; i++) {
		const struct input *input = inputs->pdata[i];

		if (!session.values[SESSION_INTERVAL])
			session.values[SESSION_INTERVAL] = input->session.values[SESSION_INTERVAL];
	}
	session.values[SESSION_SCOPE] =
		is_whole_system ? trace_write_string(writer, "system")
				: write_union(inputs, EVENT_SESSION, SESSION_SCOPE, "; ", writer);
	trace_write_values(writer, EVENT_SESSION, session.values);
}

static void write_machine(const GPtrArray *inputs, struct trace_writer *writer)
{
	const struct input *first = inputs->pdata[0];
	struct event machine = first->machine;
	int64_t *cpus = &machine.values[MACHINE_CPUS];

	copier_translate(first->copier, &machine);
	machine.values[EVENT_TIME] = first->range.from_ns;
	machine.values[MACHINE_HOST] =
		write_union(inputs, EVENT_MACHINE, MACHINE_HOST, "+", writer);
	for (unsigned i = 0; i < inputs->len; i++) {
		const struct input *input = inputs->pdata[i];

		*cpus = MAX(*cpus, input->cpu_shift + input->machine.values[MACHINE_CPUS]);
	}
	if (*cpus != first->machine.values[MACHINE_CPUS]) {
		g_autofree char *all = g_strdup_printf("0-%u", (unsigned)*cpus - 1);

		machine.values[MACHINE_ONLINE_CPUS] = trace_write_string(writer, all);
	}
	trace_write_values(writer, EVENT_MACHINE, machine.values);
}

GArray *merged_description_write(const GPtrArray *inputs, struct time_range range,
				 struct trace_writer *writer)
{
	GArray *recorded = list_recorded(inputs, false);

	write_session(inputs, is_whole_system_throughout(inputs, recorded), writer);
	write_machine(inputs, writer);
	g_autoptr(GArray) pauses = stretches_between(recorded, range);

	for (unsigned i = 0; i < pauses->len; i++) {
		struct time_range pause = g_array_index(pauses, struct time_range, i);

		trace_write(writer, EVENT_PAUSE, pause.from_ns, [PAUSE_IS_PAUSED] = true);
		trace_write(writer, EVENT_PAUSE, pause.to_ns, [PAUSE_IS_PAUSED] = false);
	}
	return recorded;
}
