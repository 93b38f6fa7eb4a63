#include "import/etl/code/walks.h"

#include "base/keyed.h"
#include "base/sorted.h"
#include "import/etl/machine/system.h"
#include "import/etl/machine/tasks.h"

#define LONGEST_BREAK_NS (5 * NS_PER_MS)

enum {
	OPCODE_STACK = 32,
	OPCODE_KEY_CREATED = 34,
	OPCODE_KEY_RUNDOWN = 36,
	OPCODE_KERNEL_KEY = 37,
	OPCODE_USER_KEY = 38,
};

struct stored_trail {
	uint32_t first;
	uint16_t kernel_count;
	uint16_t count;
};

/* A stack record; after the survey, all those of one event. */
struct use {
	uint64_t owner; /* the time_key() of its event */
	int64_t logged_ns : 62;
	uint64_t is_key : 1;
	uint64_t is_of_kernel : 1;
	union {
		uint64_t key;
		struct walk walk;
	};
};

struct definition {
	uint64_t key;
	int64_t time_ns;
	uint32_t trail;
	bool is_creation;
};

struct walks {
	GArray *addresses;
	GArray *trails;
	struct id_map trail_ids; /* by a hash of the addresses, and their count */
	GArray *definitions;
	struct keyed uses;	   /* an array for each thread */
	struct id_map user_halves; /* of extended items, by their match ids */
};

static void clear_uses(void *uses)
{
	g_array_unref(*(GArray **)uses);
}

static void begin(struct import *import)
{
	import->walks = g_new(struct walks, 1);
	*import->walks = (struct walks){
		g_array_new(false, false, sizeof(uint64_t)),
		g_array_set_size(g_array_new(false, true, sizeof(struct stored_trail)), 1),
		.definitions = g_array_new(false, false, sizeof(struct definition)),
		.uses = keyed_new(sizeof(GArray *), clear_uses),
	};
}

static inline uint64_t read_address(struct cursor *in, unsigned address_bytes)
{
	return address_bytes == 8 ? cursor_le64(in) : cursor_le32(in);
}

static uint32_t intern_trail(struct import *import, struct cursor in, unsigned address_bytes)
{
	struct walks *walks = import->walks;
	struct stored_trail trail = { walks->addresses->len, 0,
				      (uint16_t)(cursor_left(&in) / address_bytes) };
	uint64_t hash = 0;

	for (struct cursor rest = in; cursor_left(&rest) >= address_bytes; hash ^= hash >> 29)
		hash = (hash + read_address(&rest, address_bytes)) * 0x9e3779b97f4a7c15ULL + 1;
	uint32_t id = id_map_get(&walks->trail_ids, hash, trail.count);

	if (id || !trail.count || trail.first > INT32_MAX)
		return id;
	uint64_t kernel = system_kernel_addresses(import);

	g_array_set_size(walks->addresses, trail.first + trail.count);
	for (unsigned i = 0; i < trail.count; i++) {
		uint64_t address = read_address(&in, address_bytes);

		g_array_index(walks->addresses, uint64_t, trail.first + i) = address;
		trail.kernel_count += trail.kernel_count == i && address >= kernel;
	}
	id = g_array_append_val(walks->trails, trail)->len - 1;
	id_map_put(&walks->trail_ids, hash, trail.count, id);
	return id;
}

struct trail walks_trail(const struct import *import, uint32_t id)
{
	if (!id || id == TRAIL_LOST)
		return (struct trail){ 0 };
	struct stored_trail stored = g_array_index(import->walks->trails, struct stored_trail, id);

	return (struct trail){ &g_array_index(import->walks->addresses, uint64_t, stored.first),
			       stored.kernel_count, stored.count };
}

static struct walk split(const struct import *import, uint32_t id)
{
	struct trail trail = walks_trail(import, id);

	return (struct walk){ trail.kernel_count ? id : 0,
			      trail.count > trail.kernel_count ? id : 0 };
}

static void survey_use(struct import *import, struct etl_record *record)
{
	struct cursor *in = &record->payload;
	struct use use = { time_key(etl_time_ns(record->file, cursor_le64(in))), record->time_ns,
			   record->opcode != OPCODE_STACK, record->opcode == OPCODE_KERNEL_KEY };
	uint32_t pid = cursor_le32(in);
	uint32_t tid = cursor_le32(in);

	if (use.is_key)
		use.key = etl_read_pointer(record);
	else
		use.walk = split(import, intern_trail(import, *in, record->pointer_bytes));
	if (in->failed)
		return;
	GArray **uses = keyed_get(&import->walks->uses, tid, tid ? 0 : record->cpu);

	if (!*uses) {
		*uses = g_array_new(false, false, sizeof(use));
		tasks_mention(import, pid, tid, record->time_ns);
	}
	g_array_append_val(*uses, use);
}

static void survey_definition(struct import *import, struct etl_record *record)
{
	struct definition definition = { etl_read_pointer(record), record->time_ns,
					 .is_creation = record->opcode == OPCODE_KEY_CREATED };

	definition.trail = intern_trail(import, record->payload, record->pointer_bytes);
	g_array_append_val(import->walks->definitions, definition);
}

static int compare_definitions(const void *a_pointer, const void *b_pointer)
{
	const struct definition *a = a_pointer;
	const struct definition *b = b_pointer;

	return COMPARE(a->key, b->key) ?: COMPARE(a->time_ns, b->time_ns);
}

/* Keys are reused, and each is defined as it leaves the kernel's cache: after its uses. */
static struct walk resolve_key(const struct import *import, const struct use *use)
{
	GArray *definitions = import->walks->definitions;
	const struct definition *all = (const struct definition *)definitions->data;
	size_t place = sorted_count_before(
		definitions, &(struct definition){ use->key, use->logged_ns }, compare_definitions);
	uint32_t trail = 0;

	if (place < definitions->len && all[place].key == use->key &&
	    (!all[place].is_creation || all[place].time_ns == use->logged_ns))
		trail = all[place].trail;
	else if (place && all[place - 1].key == use->key && all[place - 1].is_creation)
		trail = all[place - 1].trail;
	struct walk walk = split(import, trail);

	if (use->is_of_kernel)
		return (struct walk){ walk.kernel ?: TRAIL_LOST, walk.kernel ? walk.user : 0 };
	return (struct walk){ 0, walk.user && !walk.kernel ? walk.user : TRAIL_LOST };
}

/* Leaves one use for each event. Its time is when its user half was logged. */
static void join_halves(const struct import *import, GArray *uses)
{
	struct use *all = (struct use *)uses->data;
	unsigned count = 0;

	g_array_sort(uses, compare_by_start);
	for (unsigned i = 0; i < uses->len; i++) {
		struct use use = all[i];

		use.walk = use.is_key ? resolve_key(import, &use) : use.walk;
		if (!count || all[count - 1].owner != use.owner) {
			all[count++] = use;
			continue;
		}
		struct use *joined = &all[count - 1];

		joined->logged_ns = joined->walk.user ? joined->logged_ns : use.logged_ns;
		joined->walk.kernel = joined->walk.kernel ?: use.walk.kernel;
		joined->walk.user = joined->walk.user ?: use.walk.user;
	}
	g_array_set_size(uses, count);
}

/*
 * A user half is walked as the thread leaves the kernel, once for all the events that it had there.
 * It has the time of the first.
 */
static void share_user_halves(GArray *uses)
{
	const struct use *giver = NULL;

	FOR_EACH_IN(struct use, use, uses) {
		if (use->walk.user)
			giver = giver && use->logged_ns < giver->logged_ns ? giver : use;
		else if (giver && use->owner <= time_key(giver->logged_ns))
			use->walk.user = giver->walk.user;
	}
}

/* As in PerfView, one that has a later event's time also serves an unbroken run before that. */
static void share_backwards(GArray *uses)
{
	struct use *all = (struct use *)uses->data;

	for (size_t i = uses->len; i-- > 1;) {
		struct walk next = all[i].walk;

		if (!all[i - 1].walk.user && next.kernel && next.kernel != next.user &&
		    all[i].owner - all[i - 1].owner < LONGEST_BREAK_NS)
			all[i - 1].walk.user = next.user;
	}
}

static void prepare(struct import *import)
{
	g_array_sort(import->walks->definitions, compare_definitions);
	FOR_EACH_IN(GArray *, uses, import->walks->uses.items) {
		join_halves(import, *uses);
		share_user_halves(*uses);
		share_backwards(*uses);
	}
}

struct walk walks_find(const struct import *import, uint32_t tid, uint16_t cpu, int64_t time_ns)
{
	GArray **uses = keyed_find(&import->walks->uses, tid, tid ? 0 : cpu);
	const struct use *use = uses ? sorted_floor(*uses, time_key(time_ns)) : NULL;

	return use && use->owner == time_key(time_ns) ? use->walk : (struct walk){ 0 };
}

void walks_survey_item(struct import *import, const struct etl_extras *extras)
{
	struct walk walk = extras->stack_match ? walks_of_item(import, extras) : (struct walk){ 0 };

	if (walk.user)
		id_map_put(&import->walks->user_halves, extras->stack_match, 0, walk.user);
}

struct walk walks_of_item(struct import *import, const struct etl_extras *extras)
{
	struct walk walk =
		split(import, intern_trail(import, extras->stack, extras->address_bytes));

	walk.user = walk.user ?: id_map_get(&import->walks->user_halves, extras->stack_match, 0);
	return walk;
}

static void finish(struct import *import)
{
	g_array_unref(import->walks->addresses);
	g_array_unref(import->walks->trails);
	id_map_clear(&import->walks->trail_ids);
	g_array_unref(import->walks->definitions);
	keyed_clear(&import->walks->uses);
	id_map_clear(&import->walks->user_halves);
	g_free(import->walks);
}

static const struct hook hooks[] = {
	{ GROUP_STACK, OPCODE_STACK, OPCODE_STACK, survey_use },
	{ GROUP_STACK, OPCODE_KEY_CREATED, OPCODE_KEY_RUNDOWN, survey_definition },
	{ GROUP_STACK, OPCODE_KERNEL_KEY, OPCODE_USER_KEY, survey_use },
	END_OF_HOOKS,
};

const struct area walks_area = { hooks, begin, prepare, finish };
