#include "record/sources/io/names.h"

#include <bpf/libbpf.h>

#include "base/clock.h"
#include "base/id_map.h"
#include "record/sources/io/details.h"
#include "record/sources/io/paths.h"
#include "trace/io_words.h"

/* A generation ends at the most names, or at the fewest once it is this old. */
#define GENERATION_NS (60 * NS_PER_S)

enum {
	FEWEST_NAMES = 10000,
	MOST_NAMES = 1 << 20,
};

struct names {
	struct trace_writer *writer;
	struct ring_buffer *ring;
	uint64_t *sent;
	struct mounts *mounts;
	GString *path;
	/*
	 * A name outlives the generation that it came in by one, for the I/O that is still to come.
	 */
	struct id_map young;
	struct id_map old;
	int64_t young_since_ns;
};

static const char *const fixed_names[FIXED_NAME_COUNT] = {
	[NAME_UNKNOWN] = FILE_UNKNOWN, [NAME_OUTSIDE] = FILE_OUTSIDE,
	[NAME_JOURNAL] = FILE_JOURNAL, [NAME_METADATA] = FILE_METADATA,
	[NAME_SWAP] = FILE_SWAP,       [NAME_FREE_SPACE] = FILE_FREE_SPACE,
	[NAME_ALL_FILES] = FILE_ALL,   [NAME_ANONYMOUS] = FILE_ANONYMOUS,
};

static void start_generation(struct names *names)
{
	id_map_clear(&names->old);
	names->old = names->young;
	names->young = (struct id_map){ 0 };
	names->young_since_ns = clock_now_ns();
	for (size_t slot = 0; slot < NAME_SLOTS; slot++)
		__atomic_store_n(&names->sent[slot], 0, __ATOMIC_RELAXED);
}

static int define_name(void *context, void *bytes, size_t size)
{
	struct names *names = context;
	const struct name_record *record = bytes;
	struct cursor in = cursor_over(record + 1, size - sizeof(*record));
	struct path_parts parts = { .is_cut = record->is_cut, .device = record->device };

	parts.given = cursor_slice(&in, record->given_size);
	parts.walked = cursor_slice(&in, record->walked_size);
	path_join(&parts, names->mounts, names->path);
	if (names->young.count >= MOST_NAMES)
		start_generation(names);
	id_map_put(&names->young, record->name, 0,
		   trace_write_string(names->writer, names->path->str));
	return 0;
}

struct error *names_open(struct name_channel channel, struct trace_writer *writer,
			 struct names **out)
{
	AUTO(names) *names = g_new(struct names, 1);

	*names = (struct names){ writer,
				 NULL,
				 channel.sent,
				 mounts_new("/proc/self/mountinfo"),
				 g_string_new(NULL),
				 .young_since_ns = clock_now_ns() };
	names->ring = ring_buffer__new(channel.ring, define_name, names, NULL);
	if (!names->ring)
		return error_from_errno("cannot map the buffer of file names");
	*out = take(names);
	return NULL;
}

void names_free(struct names *names)
{
	ring_buffer__free(names->ring);
	mounts_free(names->mounts);
	g_string_free(names->path, true);
	id_map_clear(&names->young);
	id_map_clear(&names->old);
	g_free(names);
}

void names_drain(struct names *names)
{
	ring_buffer__consume(names->ring);
}

uint32_t names_string(struct names *names, uint64_t name)
{
	if (name < FIXED_NAME_COUNT)
		return trace_write_word(names->writer, fixed_names[name]);
	uint32_t id = id_map_get(&names->young, name, 0);

	if (!id && (id = id_map_get(&names->old, name, 0)))
		id_map_put(&names->young, name, 0, id);
	if (id)
		return id;
	names_drain(names); /* it was behind one that another CPU was still writing */
	return id_map_get(&names->young, name, 0) ?: names_string(names, NAME_UNKNOWN);
}

bool names_age(struct names *names)
{
	bool is_due = names->young.count >= FEWEST_NAMES &&
		      clock_now_ns() - names->young_since_ns > GENERATION_NS;

	if (is_due)
		start_generation(names);
	return is_due;
}

void names_renew(struct names *names, const struct call_detail *call)
{
	for (size_t i = 0; i < G_N_ELEMENTS(call->files); i++)
		names_string(names, call->files[i].name);
}

static void hold_strings(const struct id_map *strings, struct holdings *holdings)
{
	for (size_t i = 0; i < strings->capacity; i++)
		hold(holdings, FIELD_STRING, strings->entries[i].id);
}

void names_hold(const struct names *names, struct holdings *holdings)
{
	hold_strings(&names->young, holdings);
	hold_strings(&names->old, holdings);
}
