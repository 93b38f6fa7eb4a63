#include "symbols/formats/pdb/info.h"

enum {
	INFO_STREAM = 1,
	STRINGS_HEADER_SIZE = 12,
	LONGEST_PATH = 4096,
};

static void skip_bit_set(struct cursor *in)
{
	uint64_t words = cursor_le32(in);

	cursor_bytes(in, words * sizeof(uint32_t));
}

/* The names of streams, then a hash table from their offsets to streams' numbers. */
static struct msf_stream find_named_stream(const struct msf *msf, struct cursor *in,
					   const char *wanted)
{
	uint32_t names_size = cursor_le32(in);
	struct cursor names = cursor_slice(in, names_size);
	uint32_t count = cursor_le32(in);
	size_t wanted_size = strlen(wanted) + 1;

	cursor_le32(in); /* the capacity */
	skip_bit_set(in);
	skip_bit_set(in);
	for (uint32_t i = 0; i < count && !in->failed; i++) {
		struct cursor rest = names;

		cursor_bytes(&rest, cursor_le32(in));
		const uint8_t *name = cursor_bytes(&rest, wanted_size);
		uint32_t number = cursor_le32(in);

		if (name && !in->failed && memcmp(name, wanted, wanted_size) == 0)
			return msf_stream(msf, number);
	}
	return (struct msf_stream){ 0 };
}

struct error *pdb_info_read(const struct msf *msf, struct pdb_info *info)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	struct msf_stream stream = msf_stream(msf, INFO_STREAM);
	struct cursor in = msf_read(stream, 0, stream.size, spill);

	cursor_le32(&in); /* the version */
	cursor_le32(&in); /* the time */
	info->age = cursor_le32(&in);
	const uint8_t *guid = cursor_bytes(&in, sizeof(info->guid));

	if (!guid)
		return error_new(ERROR_FAILED, "the PDB is damaged: it has no GUID");
	memcpy(info->guid.bytes, guid, sizeof(info->guid));
	info->strings = find_named_stream(msf, &in, "/names");
	return NULL;
}

const char *pdb_info_keep_string(const struct pdb_info *info, uint32_t offset, GStringChunk *texts)
{
	g_autoptr(GByteArray) spill = g_byte_array_new();
	uint64_t start = (uint64_t)STRINGS_HEADER_SIZE + offset;

	if (start >= info->strings.size)
		return NULL;
	struct cursor in = msf_read(info->strings, start,
				    MIN(info->strings.size - start, LONGEST_PATH), spill);
	const char *text = cursor_string(&in);

	return *text ? g_string_chunk_insert_const(texts, text) : NULL;
}
