#include "record/pauses.h"

#include "base/clock.h"

/* Whoever made a change was killed or stopped before noting its time. */
#define GIVE_UP_AFTER_NS (200 * NS_PER_MS)

static void write_change(struct pauses *pauses, bool is_paused, int64_t time_ns)
{
	if (is_paused == pauses->is_paused)
		return;
	pauses->is_paused = is_paused;
	pauses->last_ns = pauses->written_ns[pauses->written_count++ % GATE_CHANGES] = time_ns;
	pauses->resumed_ns = is_paused ? pauses->resumed_ns : time_ns;
	trace_write(pauses->writer, EVENT_PAUSE, time_ns, [PAUSE_IS_PAUSED] = is_paused);
}

/* Unprivileged programs write to the gate, so nothing in it is taken on trust. */
bool pauses_write_new(struct pauses *pauses)
{
	uint64_t count = __atomic_load_n(&pauses->gate->change_count, __ATOMIC_ACQUIRE);
	bool has_resumed = false;

	/* A stretch whose changes were overwritten counts as paused. */
	if (count - pauses->read_count > GATE_CHANGES) {
		write_change(pauses, true, pauses->last_ns);
		pauses->read_count = count - GATE_CHANGES / 2;
	}
	for (; pauses->read_count != count; pauses->read_count++) {
		uint64_t number = pauses->read_count + 1;
		const struct gate_change *change = &pauses->gate->changes[number % GATE_CHANGES];
		bool is_noted = __atomic_load_n(&change->number, __ATOMIC_ACQUIRE) == number;
		int64_t time_ns = __atomic_load_n(&change->time_ns, __ATOMIC_RELAXED);
		int64_t now_ns = clock_now_ns();

		pauses->stuck_since_ns = is_noted ? 0 : pauses->stuck_since_ns ?: now_ns;
		if (!is_noted && now_ns - pauses->stuck_since_ns < GIVE_UP_AFTER_NS)
			break;
		time_ns = is_noted ? time_ns : pauses->stuck_since_ns;
		write_change(pauses, number % 2, CLAMP(time_ns, pauses->last_ns, now_ns));
		has_resumed |= number % 2 == 0;
	}
	return has_resumed;
}

bool pauses_search(const struct pauses *pauses, int64_t time_ns)
{
	uint64_t high = pauses->written_count;
	uint64_t low = high - MIN(high, GATE_CHANGES);

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (pauses->written_ns[middle % GATE_CHANGES] <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low % 2;
}
