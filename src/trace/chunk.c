#include "trace/chunk.h"

#include <zlib.h>
#include <zstd.h>

#include "base/encode.h"

enum {
	CHECKED_HEADER_SIZE = CHUNK_HEADER_SIZE - 4
};

uint32_t chunk_checksum(const void *bytes, size_t size)
{
	return (uint32_t)crc32_z(0, bytes, size);
}

void chunk_encode_header(GByteArray *out, const struct chunk *chunk)
{
	size_t start = out->len;

	g_byte_array_append(out, (const uint8_t *)CHUNK_MAGIC, CHUNK_MAGIC_SIZE);
	encode_le(out, chunk->type, 2);
	encode_le(out, chunk->kind, 2);
	encode_le(out, chunk->stored_size, 4);
	encode_le(out, chunk->plain_size, 4);
	encode_le(out, chunk->rows, 4);
	encode_le(out, (uint64_t)chunk->first_ns, 8);
	encode_le(out, (uint64_t)chunk->last_ns, 8);
	encode_le(out, chunk->checksum, 4);
	encode_le(out, chunk_checksum(out->data + start, CHECKED_HEADER_SIZE), 4);
}

GByteArray *chunk_encode_end(uint64_t index_offset, int64_t end_ns)
{
	g_autoptr(GByteArray) payload = g_byte_array_new();
	GByteArray *out = g_byte_array_new();

	encode_le(payload, index_offset, 8);
	chunk_encode_header(
		out, &(struct chunk){ .type = CHUNK_END,
				      .stored_size = payload->len,
				      .plain_size = payload->len,
				      .first_ns = end_ns,
				      .last_ns = end_ns,
				      .checksum = chunk_checksum(payload->data, payload->len) });
	return g_byte_array_append(out, payload->data, payload->len);
}

bool chunk_decode_header(struct cursor *in, struct chunk *chunk)
{
	const uint8_t *start = cursor_bytes(in, CHUNK_MAGIC_SIZE);

	chunk->is_trusted = false;
	chunk->type = cursor_le16(in);
	chunk->kind = cursor_le16(in);
	chunk->stored_size = cursor_le32(in);
	chunk->plain_size = cursor_le32(in);
	chunk->rows = cursor_le32(in);
	chunk->first_ns = (int64_t)cursor_le64(in);
	chunk->last_ns = (int64_t)cursor_le64(in);
	chunk->checksum = cursor_le32(in);
	uint32_t header_checksum = cursor_le32(in);

	return !in->failed && memcmp(start, CHUNK_MAGIC, CHUNK_MAGIC_SIZE) == 0 &&
	       header_checksum == chunk_checksum(start, CHECKED_HEADER_SIZE) &&
	       chunk->plain_size <= CHUNK_MAX_BYTES && chunk->rows <= CHUNK_MAX_ROWS;
}

static const uint8_t *checked_bytes(const struct chunk *chunk, struct cursor file)
{
	cursor_bytes(&file, chunk->offset);
	cursor_bytes(&file, CHUNK_HEADER_SIZE);
	const uint8_t *stored = cursor_bytes(&file, chunk->stored_size);

	if (file.failed ||
	    (!chunk->is_trusted && chunk_checksum(stored, chunk->stored_size) != chunk->checksum))
		return NULL;
	return stored;
}

bool chunk_is_intact(const struct chunk *chunk, struct cursor file)
{
	return checked_bytes(chunk, file) != NULL;
}

GBytes *chunk_payload(const struct chunk *chunk, struct cursor file)
{
	const uint8_t *stored = checked_bytes(chunk, file);

	if (!stored)
		return NULL;
	if (chunk->plain_size == chunk->stored_size)
		return g_bytes_new_static(stored, chunk->stored_size);
	g_autofree void *plain = g_malloc(chunk->plain_size);
	size_t size = ZSTD_decompress(plain, chunk->plain_size, stored, chunk->stored_size);

	return size == chunk->plain_size ? g_bytes_new_take(g_steal_pointer(&plain), size) : NULL;
}
