#include "import/etl/machine/lives.h"

#include "base/sorted.h"

enum evidence evidence_of_opcode(uint8_t opcode)
{
	return opcode == 2		    ? EVIDENCE_END
	       : opcode == 3 || opcode == 4 ? EVIDENCE_RUNDOWN
					    : EVIDENCE_START;
}

static int compare_evidence(const void *a_pointer, const void *b_pointer)
{
	const struct life *a = a_pointer;
	const struct life *b = b_pointer;

	if (a->id != b->id || a->address != b->address)
		return COMPARE(a->id, b->id) ?: COMPARE(a->address, b->address);
	return COMPARE(a->seen_ns, b->seen_ns) ?: COMPARE(a->evidence, b->evidence);
}

/* A rundown can still list what has ended, and a mention is no match for a record of its own. */
static bool is_of(const struct life *life, const struct life *next)
{
	bool agrees = !life->identity || !next->identity || life->identity == next->identity;
	bool is_outranked =
		next->evidence == EVIDENCE_MENTION && life->evidence != EVIDENCE_MENTION;

	if (next->evidence == EVIDENCE_START)
		return life->evidence == EVIDENCE_START && life->seen_ns == next->seen_ns;
	return agrees || (is_outranked && life->to_ns == NEVER_ENDS);
}

static void add_evidence(struct life *life, const struct life *next)
{
	if (next->seen_ns > life->to_ns)
		return;
	life->evidence = MIN(life->evidence, next->evidence);
	life->size = life->size ?: next->size;
	life->identity = life->identity ?: next->identity;
	life->name = life->name ?: next->name;
	life->detail = life->detail ?: next->detail;
	life->parent = life->parent ?: next->parent;
	life->user = life->user ?: next->user;
	if (next->evidence == EVIDENCE_END) {
		life->to_ns = next->seen_ns;
		life->exit_status = next->exit_status;
	}
}

void lives_settle(GArray *lives, int64_t before_ns)
{
	unsigned count = 0;

	g_array_sort(lives, compare_evidence);
	for (unsigned i = 0; i < lives->len; i++) {
		struct life next = g_array_index(lives, struct life, i);
		struct life *last = count ? &g_array_index(lives, struct life, count - 1) : NULL;

		if (last && (last->id != next.id || last->address != next.address))
			last = NULL;
		if (last && is_of(last, &next)) {
			add_evidence(last, &next);
			continue;
		}
		if (last)
			last->to_ns = MIN(last->to_ns, next.seen_ns);
		next.from_ns = next.evidence == EVIDENCE_START ? next.seen_ns
			       : last			       ? last->to_ns
							       : before_ns;
		next.to_ns = next.evidence == EVIDENCE_END ? next.seen_ns : NEVER_ENDS;
		g_array_index(lives, struct life, count++) = next;
	}
	g_array_set_size(lives, count);
}

static int compare_beginnings(const void *life_pointer, const void *probe_pointer)
{
	const struct life *life = life_pointer;
	const struct life *probe = probe_pointer;

	return COMPARE(life->id, probe->id) ?: life->from_ns <= probe->from_ns ? -1 : 1;
}

const struct life *lives_at(const GArray *lives, uint32_t id, int64_t time_ns)
{
	const struct life *all = (const struct life *)lives->data;
	size_t low = sorted_count_before(lives, &(struct life){ .id = id, .from_ns = time_ns },
					 compare_beginnings);

	if (low && all[low - 1].id == id)
		return &all[low - 1];
	return low < lives->len && all[low].id == id ? &all[low] : NULL;
}

void life_confine(struct life *life, const struct life *process)
{
	if (!process)
		return;
	life->from_ns = MIN(MAX(life->from_ns, process->from_ns), life->seen_ns);
	if (life->to_ns == NEVER_ENDS && process->to_ns >= life->seen_ns)
		life->to_ns = process->to_ns;
}
