#include "import/etl/code/stacks.h"

#include "base/id_map.h"
#include "base/text.h"
#include "import/etl/code/spaces.h"
#include "import/etl/machine/system.h"
#include "import/etl/machine/tasks.h"

enum {
	DEEPEST_WALK = 192
};

/* Each map saves the work of a half that has been written before. */
struct stacks {
	struct id_map user_halves;
	struct id_map kernel_halves;
	struct id_map instructions; /* of samples without stacks */
};

struct place {
	uint32_t pid;
	uint32_t version;
};

static void begin(struct import *import)
{
	import->stacks = g_new0(struct stacks, 1);
}

static struct place locate(struct import *import, uint32_t tid, int64_t time_ns)
{
	uint32_t pid = tasks_pid_of(import, tid, time_ns);

	return (struct place){ pid, spaces_version(import, pid, time_ns) };
}

/* The first address is exact only if it is a sample's own. */
static uint32_t add_frames(struct import *import, uint32_t stack, uint32_t pid,
			   const uint64_t *addresses, size_t count, bool is_exact)
{
	for (size_t i = count; i-- > 0;)
		stack = trace_write_stack(
			import->writer, stack,
			spaces_write_frame(import, pid, addresses[i], i > 0 || !is_exact));
	return stack;
}

/* Every thread starts in ntdll.dll. */
static enum stack_root judge_root(struct import *import, uint32_t pid, struct trail trail)
{
	if (text_equal_nocase(spaces_module_name(import, pid, trail.addresses[trail.count - 1]),
			      "ntdll.dll"))
		return STACK_WHOLE;
	return trail.count >= DEEPEST_WALK ? STACK_CUT_LIMIT : STACK_CUT_NO_RULE;
}

static uint32_t write_user_half(struct import *import, struct place place, uint32_t id,
				bool is_exact)
{
	if (!id || id == TRAIL_LOST)
		return id ? STACK_CUT_LOST : STACK_NO_USER;
	uint64_t key = (uint64_t)place.version << 1 | is_exact;
	uint32_t stack = id_map_get(&import->stacks->user_halves, key, id);
	struct trail trail = walks_trail(import, id);

	if (!stack) {
		stack = add_frames(import, judge_root(import, place.pid, trail), place.pid,
				   trail.addresses + trail.kernel_count,
				   trail.count - trail.kernel_count, is_exact);
		id_map_cache(&import->stacks->user_halves, key, id, stack);
	}
	return stack;
}

static uint32_t write_halves(struct import *import, int64_t time_ns, struct place place,
			     struct walk walk, bool is_exact)
{
	struct trail trail = walks_trail(import, walk.kernel);
	uint32_t outer = write_user_half(import, place, walk.user, is_exact && !walk.kernel);

	import->has_found_stack |= walk.kernel || walk.user;
	if (!trail.count)
		return walk.kernel && !outer ? STACK_CUT_LOST : outer;
	uint64_t key = ((uint64_t)spaces_version(import, 0, time_ns) << 1 | is_exact) << 32 | outer;
	uint32_t stack = id_map_get(&import->stacks->kernel_halves, key, walk.kernel);

	if (!stack) {
		stack = add_frames(import, outer, 0, trail.addresses, trail.kernel_count, is_exact);
		id_map_cache(&import->stacks->kernel_halves, key, walk.kernel, stack);
	}
	return stack;
}

uint32_t etl_stack_write(struct import *import, const struct etl_record *record, uint32_t tid,
			 struct walk walk)
{
	if (!walk.kernel && !walk.user)
		return STACK_NO_USER;
	return write_halves(import, record->time_ns, locate(import, tid, record->time_ns), walk,
			    false);
}

uint32_t etl_stack_write_own(struct import *import, const struct etl_record *record, uint32_t tid)
{
	return etl_stack_write(import, record, tid,
			       walks_find(import, tid, record->cpu, record->time_ns));
}

static uint32_t write_instruction(struct import *import, struct place place, uint64_t instruction)
{
	uint32_t version = instruction < system_kernel_addresses(import)
				   ? place.version
				   : spaces_version(import, 0, INT64_MIN);
	uint32_t stack = id_map_get(&import->stacks->instructions, instruction, version);

	if (!stack) {
		stack = add_frames(import, STACK_NO_USER, place.pid, &instruction, 1, true);
		id_map_cache(&import->stacks->instructions, instruction, version, stack);
	}
	return stack;
}

uint32_t etl_stack_write_sample(struct import *import, const struct etl_record *record,
				uint32_t tid, uint64_t instruction)
{
	struct walk walk = walks_find(import, tid, record->cpu, record->time_ns);
	struct place place = locate(import, tid, record->time_ns);

	if (!walk.kernel && !walk.user)
		return write_instruction(import, place, instruction);
	struct trail inner = walks_trail(import, walk.kernel ?: walk.user);
	bool is_walked =
		inner.count && inner.addresses[walk.kernel ? 0 : inner.kernel_count] == instruction;
	uint32_t stack = write_halves(import, record->time_ns, place, walk, is_walked);

	return is_walked ? stack : add_frames(import, stack, place.pid, &instruction, 1, true);
}

void etl_stack_write_edge(struct import *import, const struct etl_record *record,
			  enum lifetime_edge edge, uint32_t subject, uint64_t address)
{
	uint32_t stack =
		record->payload.failed ? 0 : etl_stack_write_own(import, record, record->tid);

	if (stack)
		trace_write(
			import->writer, EVENT_LIFETIME_STACK,
			record->time_ns, [LIFETIME_STACK_TID] = record->tid,
			[LIFETIME_STACK_EDGE] = edge, [LIFETIME_STACK_SUBJECT] = subject,
			[LIFETIME_STACK_START] = (int64_t)address, [LIFETIME_STACK_STACK] = stack);
}

static void finish(struct import *import)
{
	id_map_clear(&import->stacks->user_halves);
	id_map_clear(&import->stacks->kernel_halves);
	id_map_clear(&import->stacks->instructions);
	g_free(import->stacks);
}

const struct area stacks_area = { .begin = begin, .finish = finish };
