#include "record/sources/interrupts.h"

#include "base/id_map.h"

/* The tracepoints of these give no function, so it is looked up under the names that it has had. */
struct known_handler {
	const char *name;
	const char *functions[3];
};

static const struct known_handler types[HANDLER_TYPE_COUNT] = {
	[HANDLER_UNSEEN] = { "interrupt" },
	[HANDLER_DEVICE] = { "irq" },
	[HANDLER_LOCAL_TIMER] = { "local_timer", { "__sysvec_apic_timer_interrupt" } },
	[HANDLER_RESCHEDULE] = { "reschedule", { "sysvec_reschedule_ipi" } },
	[HANDLER_CALL_FUNCTION] = { "call_function", { "__sysvec_call_function" } },
	[HANDLER_CALL_FUNCTION_SINGLE] = { "call_function_single",
					   { "__sysvec_call_function_single" } },
	[HANDLER_IRQ_WORK] = { "irq_work", { "__sysvec_irq_work" } },
	[HANDLER_PLATFORM_IPI] = { "x86_platform_ipi", { "__sysvec_x86_platform_ipi" } },
	[HANDLER_THERMAL] = { "thermal", { "__sysvec_thermal" } },
	[HANDLER_SOFTIRQ] = { "softirq" },
	[HANDLER_TASKLET] = { "tasklet" },
	[HANDLER_NETWORK_POLL] = { "napi" },
	[HANDLER_TIMER] = { "timer" },
	[HANDLER_HRTIMER] = { "hrtimer" },
};

/* By number, and named as in /proc/softirqs. */
static const struct known_handler softirqs[] = {
	{ "HI", { "tasklet_hi_action" } },
	{ "TIMER", { "run_timer_softirq" } },
	{ "NET_TX", { "net_tx_action" } },
	{ "NET_RX", { "net_rx_action" } },
	{ "BLOCK", { "blk_done_softirq" } },
	{ "IRQ_POLL", { "irq_poll_softirq" } },
	{ "TASKLET", { "tasklet_action" } },
	{ "SCHED", { "sched_balance_softirq", "run_rebalance_domains" } },
	{ "HRTIMER", { "hrtimer_run_softirq" } },
	{ "RCU", { "rcu_core_si" } },
};

struct seen_handler {
	char device[HANDLER_NAME_SIZE];
	struct handler_identity identity;
};

struct interrupt_source {
	struct trace_writer *writer;
	struct kernel_frames *frames;
	GArray *seen;
	struct id_map places; /* in `seen`, plus one; by function, and by number and type */
};

struct interrupt_source *interrupt_source_new(struct trace_writer *writer,
					      struct kernel_frames *frames)
{
	struct interrupt_source *source = g_new(struct interrupt_source, 1);

	*source =
		(struct interrupt_source){ writer, frames,
					   g_array_new(false, true, sizeof(struct seen_handler)) };
	return source;
}

void interrupt_source_free(struct interrupt_source *source)
{
	g_array_unref(source->seen);
	id_map_clear(&source->places);
	g_free(source);
}

static struct handler_identity work_out(struct interrupt_source *source,
					const struct handler *handler)
{
	bool is_softirq =
		handler->type == HANDLER_SOFTIRQ && handler->number < G_N_ELEMENTS(softirqs);
	const struct known_handler *known =
		is_softirq ? &softirqs[handler->number] : &types[handler->type];
	g_autofree char *device = g_strndup(handler->name, sizeof(handler->name));
	uint64_t address = handler->function;

	for (const char *const *function = known->functions; !address && *function; function++)
		address =
			kernel_symbols_address_of(kernel_frames_symbols(source->frames), *function);
	return (struct handler_identity){
		.name = trace_write_string(source->writer, *device ? device : known->name),
		.stack = trace_write_stack(source->writer, STACK_NO_USER,
					   kernel_frames_id(source->frames, address, false)),
	};
}

struct handler_identity interrupt_source_identify(struct interrupt_source *source,
						  const struct handler *handler)
{
	uint32_t key = handler->number * HANDLER_TYPE_COUNT + handler->type;
	uint32_t place = id_map_get(&source->places, handler->function, key);

	if (!place) {
		place = g_array_set_size(source->seen, source->seen->len + 1)->len;
		id_map_put(&source->places, handler->function, key, place);
	}
	struct seen_handler *seen = &g_array_index(source->seen, struct seen_handler, place - 1);

	/* Devices of one driver can share a line. */
	if (!seen->identity.name ||
	    memcmp(seen->device, handler->name, sizeof(seen->device)) != 0) {
		memcpy(seen->device, handler->name, sizeof(seen->device));
		seen->identity = work_out(source, handler);
		trace_writer_pin(source->writer, FIELD_STRING, seen->identity.name);
		trace_writer_pin(source->writer, FIELD_STACK, seen->identity.stack);
	}
	return seen->identity;
}

static enum interrupt_kind kind_of(enum handler_type type)
{
	if (type == HANDLER_TIMER || type == HANDLER_HRTIMER)
		return INTERRUPT_TIMER_DPC;
	return type < HANDLER_SOFTIRQ ? INTERRUPT_ISR : INTERRUPT_DPC;
}

void interrupt_source_write(struct interrupt_source *source, const struct record *record)
{
	const struct event_record *event = record->event;
	struct handler_identity identity =
		interrupt_source_identify(source, &record->detail->handler);
	int64_t elapsed_ns = (int64_t)MIN(event->handler.elapsed_ns, UINT32_MAX);

	trace_write(source->writer, EVENT_INTERRUPT, (int64_t)event->time_ns - elapsed_ns,
		    [INTERRUPT_CPU] = event->cpu, [INTERRUPT_TID] = event->tid,
		    [INTERRUPT_KIND] = kind_of(record->detail->handler.type),
		    [INTERRUPT_NAME] = identity.name,
		    [INTERRUPT_NUMBER] = record->detail->handler.number,
		    [INTERRUPT_HANDLER] = identity.stack, [INTERRUPT_ELAPSED] = elapsed_ns,
		    [INTERRUPT_NESTED] = MIN((int64_t)event->handler.nested_ns, elapsed_ns));
}
