#include "record/sources/losses.h"

struct losses {
	struct probes *probes;
	struct trace_writer *writer;
	struct probe_losses *counted; /* per CPU, as is the next */
	struct probe_losses *written;
	int cpu_count;
	struct skipped_runs written_skips;
};

struct losses *losses_new(struct probes *probes, struct trace_writer *writer)
{
	struct losses *losses = g_new0(struct losses, 1);

	losses->probes = probes;
	losses->writer = writer;
	losses->counted = probes_losses(probes, &losses->cpu_count);
	losses->written = g_new0(struct probe_losses, losses->cpu_count);
	return losses;
}

void losses_free(struct losses *losses)
{
	g_free(losses->written);
	g_free(losses);
}

bool losses_write_gaps(struct losses *losses)
{
	bool has_gap = false;

	for (int cpu = 0; cpu < losses->cpu_count; cpu++) {
		struct probe_losses *counted = &losses->counted[cpu];
		int64_t from_ns =
			(int64_t)__atomic_exchange_n(&counted->gap_from_ns, 0, __ATOMIC_SEQ_CST);
		int64_t to_ns = (int64_t)__atomic_load_n(&counted->gap_to_ns, __ATOMIC_SEQ_CST);

		if (!from_ns)
			continue;
		trace_write(losses->writer, EVENT_GAP,
			    from_ns, [GAP_CPU] = cpu, [GAP_DURATION] = MAX(to_ns - from_ns, 0) + 1);
		has_gap = true;
	}
	return has_gap;
}

static bool write_loss(struct losses *losses, int64_t now_ns, int cpu, enum loss_kind kind,
		       __u64 total, __u64 *written)
{
	int64_t count = (int64_t)(total - *written);

	*written = total;
	if (count)
		trace_write(losses->writer, EVENT_LOSS,
			    now_ns, [LOSS_CPU] = cpu, [LOSS_KIND] = kind, [LOSS_COUNT] = count);
	return count > 0;
}

bool losses_write_counts(struct losses *losses, int64_t now_ns)
{
	struct skipped_runs skips = probes_count_skipped_runs(losses->probes);
	bool lost_lifetimes = write_loss(losses, now_ns, 0, LOSS_LIFETIMES, skips.lifetimes,
					 &losses->written_skips.lifetimes);

	write_loss(losses, now_ns, 0, LOSS_EVENTS, skips.events, &losses->written_skips.events);
	for (int cpu = 0; cpu < losses->cpu_count; cpu++) {
		const struct probe_losses *total = &losses->counted[cpu];
		struct probe_losses *written = &losses->written[cpu];

		write_loss(losses, now_ns, cpu, LOSS_EVENTS, total->events, &written->events);
		write_loss(losses, now_ns, cpu, LOSS_STACKS, total->stacks, &written->stacks);
		lost_lifetimes |= write_loss(losses, now_ns, cpu, LOSS_LIFETIMES, total->lifetimes,
					     &written->lifetimes);
	}
	return lost_lifetimes;
}
