#include "unwind/rules.h"

#include "base/id_map.h"
#include "unwind/frame_program.h"

enum {
	NO_RULES = 1, /* the id of the first, NULL, entry of `distinct` */
	MOST_DISTINCT_RULES = 1 << 16,
};

struct unwind_rules {
	const struct elf_file *file;
	struct frame_table *table;
	struct id_map by_address;
	/* Even a large program has only a few thousand different rules. */
	GPtrArray *distinct;
	GHashTable *ids;
};

static unsigned hash_rules(const void *pointer)
{
	const struct frame_rules *rules = pointer;
	unsigned hash = rules->changed_registers * 31 + (unsigned)rules->frame_address.offset;

	for (size_t i = 0; i < UNWIND_REGISTER_COUNT; i++)
		hash = hash * 31 + (unsigned)rules->registers[i].offset +
		       g_direct_hash(rules->registers[i].expression);
	return hash + g_direct_hash(rules->frame_address.expression);
}

static gboolean equal_rules(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct frame_rules)) == 0;
}

struct unwind_rules *unwind_rules_new(const struct elf_file *file)
{
	struct unwind_rules *rules = g_new0(struct unwind_rules, 1);

	rules->file = file;
	rules->table = frame_table_new(file);
	rules->distinct = g_ptr_array_new_with_free_func(g_free);
	rules->ids = g_hash_table_new(hash_rules, equal_rules);
	g_ptr_array_add(rules->distinct, NULL);
	return rules;
}

void unwind_rules_free(struct unwind_rules *rules)
{
	frame_table_free(rules->table);
	id_map_clear(&rules->by_address);
	g_hash_table_unref(rules->ids);
	g_ptr_array_unref(rules->distinct);
	g_free(rules);
}

static uint32_t work_out(struct unwind_rules *rules, uint64_t address)
{
	struct frame_entry entry;
	struct frame_rules found;

	if (!frame_table_find(rules->table, address, &entry) ||
	    !frame_program_run(&entry, address, &found))
		return NO_RULES;
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(rules->ids, &found));

	if (!id && rules->distinct->len < MOST_DISTINCT_RULES) {
		void *copy = g_memdup2(&found, sizeof(found));

		g_ptr_array_add(rules->distinct, copy);
		id = rules->distinct->len;
		g_hash_table_insert(rules->ids, copy, GUINT_TO_POINTER(id));
	}
	return id ?: NO_RULES;
}

const struct frame_rules *unwind_rules_find(struct unwind_rules *rules, uint64_t address)
{
	uint32_t id = id_map_get(&rules->by_address, address, 0);

	if (!id) {
		id = work_out(rules, address);
		id_map_cache(&rules->by_address, address, 0, id);
	}
	return rules->distinct->pdata[id - 1];
}

bool unwind_rules_follows_call(const struct unwind_rules *rules, uint64_t address)
{
	g_autoptr(GBytes) code =
		elf_file_read(rules->file, address - UNWIND_LONGEST_CALL, UNWIND_LONGEST_CALL);

	return code && g_bytes_get_size(code) == UNWIND_LONGEST_CALL &&
	       unwind_ends_in_call(g_bytes_get_data(code, NULL));
}
