#include "symbols/formats/pdb/msf.h"

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

enum {
	SMALLEST_BLOCK = 512,
	LARGEST_BLOCK = 65536,
};

struct msf {
	const uint8_t *blocks;
	uint32_t block_size;
	uint32_t block_count;
	GByteArray *directory_spills[2];
	GArray *streams;
};

bool msf_sniff(struct cursor content)
{
	const uint8_t *start = cursor_bytes(&content, sizeof(magic));

	return start && memcmp(start, magic, sizeof(magic)) == 0;
}

static uint64_t blocks_for(const struct msf *msf, uint64_t size)
{
	return (size + msf->block_size - 1) / msf->block_size;
}

/* Takes a stream's list of blocks from `in`. They are checked here, so that no read has to. */
static struct msf_stream take_stream(const struct msf *msf, struct cursor *in, uint64_t size)
{
	struct cursor numbers = cursor_slice(in, blocks_for(msf, size) * sizeof(uint32_t));
	struct msf_stream stream = { .msf = msf, .block_numbers = numbers.at, .size = size };

	if (blocks_for(msf, size) > msf->block_count)
		cursor_fail(in);
	while (cursor_left(&numbers))
		if (cursor_le32(&numbers) >= msf->block_count)
			cursor_fail(in);
	return in->failed ? (struct msf_stream){ 0 } : stream;
}

static bool read_directory(struct msf *msf, struct cursor in)
{
	uint64_t count = cursor_le32(&in);
	struct cursor sizes = cursor_slice(&in, count * sizeof(uint32_t));

	/* Together they can list no more blocks than there are, even by sharing some. */
	if (cursor_left(&in) / sizeof(uint32_t) > msf->block_count)
		in.end = in.at + (size_t)msf->block_count * sizeof(uint32_t);
	/* Streams are known by 16-bit numbers, the last of which means none. */
	while (cursor_left(&sizes) && msf->streams->len < UINT16_MAX) {
		uint32_t size = cursor_le32(&sizes);
		struct msf_stream stream = take_stream(msf, &in, size == UINT32_MAX ? 0 : size);

		g_array_append_val(msf->streams, stream);
	}
	return !in.failed;
}

/* The header lists the blocks that list the directory's blocks. */
static bool find_directory(struct msf *msf, struct cursor *header, uint32_t size)
{
	struct msf_stream list = take_stream(msf, header, blocks_for(msf, size) * sizeof(uint32_t));
	struct cursor numbers = msf_read(list, 0, list.size, msf->directory_spills[0]);
	struct msf_stream directory = take_stream(msf, &numbers, size);

	return read_directory(msf,
			      msf_read(directory, 0, directory.size, msf->directory_spills[1]));
}

struct error *msf_open(struct cursor content, struct msf **out)
{
	struct msf layout = { .blocks = content.at };
	size_t file_size = cursor_left(&content);

	cursor_bytes(&content, sizeof(magic));
	layout.block_size = cursor_le32(&content);
	cursor_le32(&content); /* the map of free blocks */
	layout.block_count = cursor_le32(&content);
	uint32_t directory_size = cursor_le32(&content);
	uint64_t whole_size = (uint64_t)layout.block_size * layout.block_count;

	cursor_le32(&content);
	if (content.failed)
		return error_new(ERROR_FAILED, "the PDB is cut short in its header");
	if (layout.block_size < SMALLEST_BLOCK || layout.block_size > LARGEST_BLOCK ||
	    __builtin_popcount(layout.block_size) != 1)
		return error_new(ERROR_FAILED, "the PDB is damaged: its blocks have %u bytes",
				 layout.block_size);
	if (whole_size > file_size)
		return error_new(ERROR_FAILED, "the PDB is cut short: it has %zu of its %zu bytes",
				 file_size, (size_t)whole_size);
	struct msf *msf = g_memdup2(&layout, sizeof(layout));

	msf->streams = g_array_new(false, false, sizeof(struct msf_stream));
	for (size_t i = 0; i < G_N_ELEMENTS(msf->directory_spills); i++)
		msf->directory_spills[i] = g_byte_array_new();
	if (!find_directory(msf, &content, directory_size)) {
		msf_free(msf);
		return error_new(ERROR_FAILED, "the PDB's directory of streams is damaged");
	}
	*out = msf;
	return NULL;
}

void msf_free(struct msf *msf)
{
	for (size_t i = 0; i < G_N_ELEMENTS(msf->directory_spills); i++)
		g_byte_array_unref(msf->directory_spills[i]);
	g_array_unref(msf->streams);
	g_free(msf);
}

struct msf_stream msf_stream(const struct msf *msf, uint32_t number)
{
	if (number >= msf->streams->len)
		return (struct msf_stream){ 0 };
	return g_array_index(msf->streams, struct msf_stream, number);
}

static const uint8_t *locate(struct msf_stream stream, uint32_t offset)
{
	size_t block_size = stream.msf->block_size;
	struct cursor number = cursor_over(
		stream.block_numbers + offset / block_size * sizeof(uint32_t), sizeof(uint32_t));

	return stream.msf->blocks + cursor_le32(&number) * block_size + offset % block_size;
}

/* As much of a part as lies in one piece. */
static struct cursor first_piece(struct msf_stream stream, uint32_t offset, uint32_t size)
{
	const uint8_t *start = locate(stream, offset);
	size_t length = stream.msf->block_size - offset % stream.msf->block_size;

	while (length < size && locate(stream, offset + length) == start + length)
		length += stream.msf->block_size;
	return cursor_over(start, MIN(length, size));
}

static void copy_part(struct msf_stream stream, uint32_t offset, uint32_t size, uint8_t *out)
{
	for (uint32_t done = 0; done < size;) {
		struct cursor piece = first_piece(stream, offset + done, size - done);

		memcpy(out + done, piece.at, cursor_left(&piece));
		done += cursor_left(&piece);
	}
}

static bool holds(struct msf_stream stream, uint64_t offset, uint64_t size)
{
	return offset <= stream.size && size <= stream.size - offset;
}

struct cursor msf_read(struct msf_stream stream, uint64_t offset, uint64_t size, GByteArray *spill)
{
	if (!size || !holds(stream, offset, size))
		return (struct cursor){ .failed = size > 0 };
	struct cursor piece = first_piece(stream, offset, size);

	if (cursor_left(&piece) == size)
		return piece;
	g_byte_array_set_size(spill, size);
	copy_part(stream, offset, size, spill->data);
	return cursor_over(spill->data, size);
}

uint64_t msf_read_number(struct msf_stream stream, uint64_t offset, size_t size)
{
	uint64_t number = 0;

	if (holds(stream, offset, size))
		copy_part(stream, offset, size, (uint8_t *)&number);
	return number;
}
