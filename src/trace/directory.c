#include "trace/directory.h"

static bool header_at(struct cursor file, uint64_t offset, struct chunk *chunk)
{
	cursor_bytes(&file, offset);
	chunk->offset = offset;
	return chunk_decode_header(&file, chunk);
}

static GBytes *payload_at(struct cursor file, uint64_t offset, enum chunk_type type,
			  struct chunk *chunk)
{
	if (!header_at(file, offset, chunk) || chunk->type != type)
		return NULL;
	return chunk_payload(chunk, file);
}

static bool read_index(struct cursor file, struct directory *directory)
{
	struct chunk end;
	struct chunk chunk;
	g_autoptr(GBytes) pointer =
		payload_at(file, cursor_left(&file) - CHUNK_END_SIZE, CHUNK_END, &end);

	if (!pointer)
		return false;
	struct cursor in = cursor_over_bytes(pointer);
	g_autoptr(GBytes) index = payload_at(file, cursor_le64(&in), CHUNK_INDEX, &chunk);
	uint64_t free_from = TRACE_HEADER_SIZE;

	if (!index)
		return false;
	for (in = cursor_over_bytes(index); cursor_left(&in);) {
		chunk.offset = cursor_le64(&in);
		if (!chunk_decode_header(&in, &chunk) || chunk.offset < free_from ||
		    chunk.offset > end.offset)
			return false;
		free_from = chunk.offset + CHUNK_HEADER_SIZE + chunk.stored_size;
		g_array_append_val(directory->chunks, chunk);
	}
	directory->has_end = true;
	directory->end_ns = end.last_ns;
	return free_from <= end.offset;
}

/* The offset of the first intact header after `offset`, or the file's size. */
static uint64_t find_next_header(struct cursor file, uint64_t offset)
{
	size_t size = cursor_left(&file);
	struct chunk chunk;

	for (;;) {
		const uint8_t *found = memmem(file.at + offset + 1, size - offset - 1, CHUNK_MAGIC,
					      CHUNK_MAGIC_SIZE);

		if (!found)
			return size;
		offset = (uint64_t)(found - file.at);
		if (header_at(file, offset, &chunk))
			return offset;
	}
}

static void walk_chunks(struct cursor file, struct directory *directory)
{
	size_t size = cursor_left(&file);
	uint64_t offset = TRACE_HEADER_SIZE;

	while (offset + CHUNK_HEADER_SIZE <= size) {
		struct chunk chunk;

		if (!header_at(file, offset, &chunk)) {
			directory->damaged_parts++;
			g_array_append_val(directory->holes, offset);
			offset = find_next_header(file, offset);
			continue;
		}
		if (offset + CHUNK_HEADER_SIZE + chunk.stored_size > size)
			break;
		offset += CHUNK_HEADER_SIZE + (uint64_t)chunk.stored_size;
		directory->has_end = chunk.type == CHUNK_END;
		directory->end_ns = chunk.last_ns;
		g_array_append_val(directory->chunks, chunk);
	}
	/* What is left at the end without being a whole chunk was cut off, not damaged. */
	if (offset < size)
		g_array_append_val(directory->holes, offset);
}

struct directory directory_read(struct cursor file, bool distrust_index)
{
	struct directory directory = { .chunks = g_array_new(false, false, sizeof(struct chunk)),
				       .holes = g_array_new(false, false, sizeof(uint64_t)) };

	if (distrust_index || !read_index(file, &directory)) {
		g_array_set_size(directory.chunks, 0);
		directory.has_end = false;
		walk_chunks(file, &directory);
	}
	return directory;
}
