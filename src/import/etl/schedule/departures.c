#include "import/etl/schedule/departures.h"

#include "base/sorted.h"
#include "trace/reasons.h"

enum {
	STATE_TERMINATED = 4,
	STATE_WAITING = 5,
	STATE_TRANSITION = 6, /* its kernel stack is paged out */
	STATE_AWAITING_SWAP_IN = 9,
	WAIT_EXECUTIVE = 0,
	WAIT_KERNEL_VARIANT = 7, /* added to each of the first seven */
	WAIT_YIELD = 33,
	BATCH_THREADS = 16,
};

/* clang-format off */
static const char *const wait_reasons[] = {
	[WAIT_EXECUTIVE] = REASON_EVENT,
	[1] = REASON_FAULT,	/* FreePage */
	[2] = REASON_DISK,	/* PageIn */
	[4] = REASON_SLEEP,	/* DelayExecution */
	[5] = REASON_STOPPED,	/* Suspended */
	[6] = REASON_EVENT,	/* UserRequest, which is on any handle */
	[14] = REASON_EVENT,	/* WrEventPair */
	[15] = REASON_POLL,	/* WrQueue: a completion port, or a thread pool */
	[16] = REASON_IDLE,	/* WrLpcReceive */
	[17] = REASON_PIPE,	/* WrLpcReply */
	[18] = REASON_FAULT,	/* WrVirtualMemory */
	[19] = REASON_DISK,	/* WrPageOut */
	[21] = REASON_LOCK,	/* WrKeyedEvent */
	[27] = REASON_LOCK,	/* WrResource */
	[28] = REASON_LOCK,	/* WrPushLock */
	[29] = REASON_LOCK,	/* WrMutex */
	[34] = REASON_LOCK,	/* WrFastMutex */
	[35] = REASON_LOCK,	/* WrGuardedMutex */
	[37] = REASON_LOCK,	/* WrAlertByThreadId, of critical sections and slim locks */
	[39] = REASON_FAULT,	/* WrPhysicalFault */
};
/* clang-format on */

enum scheduled_state departure_state(const struct departure *departure)
{
	uint8_t state = departure->state;

	if (state == STATE_TERMINATED)
		return SCHEDULED_ENDED;
	return state == STATE_WAITING || state == STATE_TRANSITION ||
			       state == STATE_AWAITING_SWAP_IN
		       ? SCHEDULED_BLOCKED
		       : SCHEDULED_READY;
}

const char *departure_reason(const struct departure *departure, bool has_transfer)
{
	unsigned reason = departure->wait_reason;

	if (!departure->tid || departure_state(departure) == SCHEDULED_ENDED)
		return NULL;
	if (departure_state(departure) == SCHEDULED_READY)
		return reason == WAIT_YIELD ? REASON_YIELD : REASON_PREEMPTED;
	reason %= reason < 2 * WAIT_KERNEL_VARIANT ? WAIT_KERNEL_VARIANT : UINT8_MAX + 1;
	if (reason == WAIT_EXECUTIVE && has_transfer)
		return REASON_DISK;
	return (reason < G_N_ELEMENTS(wait_reasons) ? wait_reasons[reason] : NULL) ?: REASON_OTHER;
}

/* A packet has one field for both, in which the states come after that version's reasons. */
static unsigned count_wait_reasons(const struct etl_header *header)
{
	static const struct {
		uint32_t from_build;
		unsigned count;
	} versions[] = { { 26100, 43 }, { 22000, 42 }, { 17134, 40 }, { 9200, 39 }, { 0, 37 } };
	size_t i = 0;

	while (header->build < versions[i].from_build)
		i++;
	return versions[i].count;
}

static uint32_t take_bits(uint64_t *packet, unsigned count)
{
	uint32_t bits = *packet & ((UINT64_C(1) << count) - 1);

	*packet >>= count;
	return bits;
}

void departures_read_batch(struct etl_record *record, GArray *departures)
{
	static const uint8_t packet_bytes[] = { 2, 4, 4, 8 };
	struct cursor *in = &record->payload;
	unsigned reason_count = count_wait_reasons(&record->file->header);
	uint32_t tids[BATCH_THREADS];
	int64_t ticks = 0;

	cursor_le64(in); /* the record has that as its time */
	for (size_t i = 0; i < BATCH_THREADS; i++)
		tids[i] = cursor_le32(in);
	const uint8_t *base_priorities = cursor_bytes(in, BATCH_THREADS);

	while (cursor_left(in) && cursor_left(in) >= packet_bytes[*in->at & 3]) {
		uint64_t packet = cursor_le(in, packet_bytes[*in->at & 3]);
		unsigned form = take_bits(&packet, 2);
		struct departure departure = { 0 };

		ticks += form == 2 ? 0 : take_bits(&packet, 30);
		if (form >= 2) {
			unsigned thread = take_bits(&packet, 4);
			unsigned boost = form == 2 ? take_bits(&packet, 3) : 0;
			unsigned both = take_bits(&packet, 6);

			departure.tid = tids[thread];
			departure.priority = (int8_t)(form == 2 ? base_priorities[thread] + boost
								: take_bits(&packet, 5));
			departure.state = both < reason_count ? STATE_WAITING : both - reason_count;
			departure.wait_reason = both < reason_count ? both : 0;
			ticks += form == 2 ? take_bits(&packet, 17) : 0;
		}
		departure.when =
			time_key(MIN(record->time_ns + etl_duration_ns(record->file, ticks),
				     record->file->plausible.to_ns));
		g_array_append_val(departures, departure);
	}
}
