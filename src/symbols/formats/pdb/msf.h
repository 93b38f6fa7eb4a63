/* The container of a PDB: numbered streams, each a list of blocks scattered through the file. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct msf;

struct msf_stream {
	const struct msf *msf;
	const uint8_t *block_numbers;
	uint32_t size;
};

bool msf_sniff(struct cursor content);

/* `content` must outlast it. All the streams together are no larger than the file. */
struct error *msf_open(struct cursor content, struct msf **out);
void msf_free(struct msf *msf);

/* One that does not exist is empty. */
struct msf_stream msf_stream(const struct msf *msf, uint32_t number);

/*
 * A part of `stream`: in place if its blocks are in a row, or else copied to `spill`, where it
 * lasts until that is next used. The cursor has failed if the stream does not hold it all.
 */
struct cursor msf_read(struct msf_stream stream, uint64_t offset, uint64_t size, GByteArray *spill);

/* Zero if it is outside the stream. `size` is at most eight. */
uint64_t msf_read_number(struct msf_stream stream, uint64_t offset, size_t size);
