#include "record/sources/lifetime_stacks.h"

static void write_edge(struct trace_writer *writer, const struct event_record *event,
		       enum lifetime_edge edge, uint32_t subject, uint64_t start, uint32_t stack)
{
	trace_write(writer, EVENT_LIFETIME_STACK,
		    (int64_t)event->time_ns, [LIFETIME_STACK_TID] = event->tid,
		    [LIFETIME_STACK_EDGE] = edge, [LIFETIME_STACK_SUBJECT] = subject,
		    [LIFETIME_STACK_START] = (int64_t)start, [LIFETIME_STACK_STACK] = stack);
}

/* This is also the one case in which the moment of an unmapping is known. */
static void write_unmapping(struct trace_writer *writer, struct process *process,
			    const struct event_record *event, uint32_t stack)
{
	uint64_t from = event->lifetime.address;
	uint64_t to =
		from + ((uint64_t)event->lifetime.size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;

	for (uint64_t start;
	     (start = address_space_unmap_last(process->space, from, to, (int64_t)event->time_ns));)
		write_edge(writer, event, IMAGE_UNLOADED, event->pid, start, stack);
}

void lifetime_stack_write(struct trace_writer *writer, unsigned wanted, struct process *process,
			  const struct event_record *event, uint32_t stack)
{
	uint32_t tid = event->lifetime.tid;
	uint32_t pid = event->lifetime.pid;

	switch (event->lifetime.kind) {
	case STACK_OF_BIRTH:
		if (pid && (wanted & STACKS_PROCESS_CREATE))
			write_edge(writer, event, PROCESS_CREATED, pid, 0, stack);
		if (wanted & STACKS_THREAD_CREATE)
			write_edge(writer, event, THREAD_CREATED, tid, 0, stack);
		break;
	case STACK_OF_EXIT:
		if (pid && (wanted & STACKS_PROCESS_DELETE))
			write_edge(writer, event, PROCESS_DELETED, pid, 0, stack);
		if (wanted & STACKS_THREAD_DELETE)
			write_edge(writer, event, THREAD_DELETED, tid, 0, stack);
		break;
	case STACK_OF_MAPPING:
		write_edge(writer, event, IMAGE_LOADED, event->pid, event->lifetime.address, stack);
		break;
	default:
		if (process)
			write_unmapping(writer, process, event, stack);
	}
}
