#include "record/processes/address_space.h"

#include "base/sorted.h"

struct address_space {
	struct trace_writer *writer;
	uint32_t pid;
	uint64_t version;
	GArray *mappings;	/* in order; they never overlap */
	int64_t unpublished_ns; /* when the mappings were copied, if they are not yet written */
};

/* Unique in the process, which has one session. */
static uint64_t new_version(void)
{
	static uint64_t last;

	return ++last;
}

static struct mapping *mapping_at(const struct address_space *space, size_t index)
{
	return &g_array_index(space->mappings, struct mapping, index);
}

static void release_mapping(void *pointer)
{
	struct mapping *mapping = pointer;

	if (mapping->module)
		mapping->module->mapping_count--;
}

static void write_load(const struct address_space *space, const struct mapping *mapping,
		       int64_t time_ns)
{
	if (!mapping->module)
		return;
	trace_write(space->writer, EVENT_IMAGE_LOAD,
		    time_ns, [IMAGE_PID] = space->pid, [IMAGE_START] = (int64_t)mapping->start,
		    [IMAGE_SIZE] = (int64_t)(mapping->end - mapping->start),
		    [IMAGE_MODULE] = mapping->module->id,
		    [IMAGE_MODULE_ADDRESS] = (int64_t)mapping->module_address,
		    [IMAGE_IS_DELETED] = mapping->is_deleted);
}

static void insert(struct address_space *space, struct mapping mapping)
{
	if (mapping.module)
		mapping.module->mapping_count++;
	g_array_insert_val(space->mappings, sorted_count_up_to(space->mappings, mapping.start),
			   mapping);
}

static void load(struct address_space *space, struct mapping mapping, int64_t time_ns)
{
	insert(space, mapping);
	space->version = new_version();
	write_load(space, &mapping, time_ns);
}

static void unload(struct address_space *space, size_t index, int64_t time_ns)
{
	if (mapping_at(space, index)->module)
		trace_write(space->writer, EVENT_IMAGE_UNLOAD, time_ns, [IMAGE_PID] = space->pid,
			    [IMAGE_START] = (int64_t)mapping_at(space, index)->start);
	g_array_remove_index(space->mappings, index);
	space->version = new_version();
}

struct address_space *address_space_new(struct trace_writer *writer, uint32_t pid, int64_t time_ns,
					const struct address_space *parent)
{
	struct address_space *space = g_new0(struct address_space, 1);

	space->writer = writer;
	space->pid = pid;
	space->mappings = g_array_new(false, false, sizeof(struct mapping));
	g_array_set_clear_func(space->mappings, release_mapping);
	for (unsigned i = 0; parent && i < parent->mappings->len; i++)
		insert(space, *mapping_at(parent, i));
	space->version = parent ? parent->version : new_version();
	space->unpublished_ns = parent ? time_ns : 0;
	return space;
}

void address_space_free(struct address_space *space)
{
	g_array_unref(space->mappings);
	g_free(space);
}

void address_space_publish(struct address_space *space)
{
	for (unsigned i = 0; space->unpublished_ns && i < space->mappings->len; i++)
		write_load(space, mapping_at(space, i), space->unpublished_ns);
	space->unpublished_ns = 0;
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	struct mapping *mapping = sorted_floor(space->mappings, address);

	return mapping && address < mapping->end ? mapping : NULL;
}

struct mapping *address_space_at(const struct address_space *space, size_t index)
{
	return index < space->mappings->len ? mapping_at(space, index) : NULL;
}

static struct mapping part_of(struct mapping whole, uint64_t start, uint64_t end)
{
	whole.module_address += start - whole.start;
	whole.start = start;
	whole.end = end;
	return whole;
}

static bool is_mapped_already(const struct address_space *space, const struct mapping *mapping)
{
	const struct mapping *old = address_space_find(space, mapping->start);

	return old && old->end >= mapping->end && old->module == mapping->module &&
	       old->start - old->module_address == mapping->start - mapping->module_address;
}

void address_space_map(struct address_space *space, struct mapping mapping, int64_t time_ns)
{
	if (mapping.end <= mapping.start || is_mapped_already(space, &mapping))
		return;
	address_space_publish(space);
	for (size_t count; (count = sorted_count_up_to(space->mappings, mapping.end - 1));) {
		struct mapping old = *mapping_at(space, count - 1);

		if (old.end <= mapping.start)
			break;
		unload(space, count - 1, time_ns);
		if (old.start < mapping.start)
			load(space, part_of(old, old.start, mapping.start), time_ns);
		if (old.end > mapping.end)
			load(space, part_of(old, mapping.end, old.end), time_ns);
	}
	load(space, mapping, time_ns);
}

void address_space_keep_listed(struct address_space *space, GArray *listing, int64_t time_ns)
{
	address_space_publish(space);
	for (size_t i = space->mappings->len; i-- > 0;) {
		const struct mapping *mapping = mapping_at(space, i);
		const struct mapped_code *listed = sorted_floor(listing, mapping->end - 1);

		if (!listed || listed->start + listed->size <= mapping->start)
			unload(space, i, time_ns);
	}
}

uint64_t address_space_version(const struct address_space *space)
{
	return space->version;
}

uint64_t address_space_unmap_last(struct address_space *space, uint64_t start, uint64_t end,
				  int64_t time_ns)
{
	for (size_t i = sorted_count_up_to(space->mappings, end - 1); i-- > 0;) {
		struct mapping mapping = *mapping_at(space, i);

		if (mapping.start < start)
			break;
		if (mapping.end <= end && mapping.module) {
			address_space_publish(space);
			unload(space, i, time_ns);
			return mapping.start;
		}
	}
	return 0;
}
