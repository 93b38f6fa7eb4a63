#include "import/etl/format/file.h"

#include "base/cpu_list.h"
#include "import/etl/format/record.h"
#include "import/etl/format/xpress.h"

#define NS_PER_FILETIME 100
#define HOUR_NS (3600 * NS_PER_S)
#define LONGEST_OPEN_SESSION_NS (30 * 24 * HOUR_NS)
/* Real traces expand 5 to 15 times. */
#define EXPANSION_ALLOWANCE (256 * BYTES_PER_MB)

enum {
	MOST_EXPANSION = 200,
	MOST_BUFFERS = 1 << 22,
	LARGEST_BUFFER = 16 << 20,
	LARGEST_RECORD = 1 << 16,
	SEARCH_BYTES = 1 << 16,
	TIME_ZONE_BYTES = 176,
	SLOWEST_CLOCK_HZ = 100000,
};

enum {
	BUFFER_TYPE_HEADER = 4,
	BUFFER_TYPE_COUNT = 8,
	BUFFER_HAS_WIDE_CPU = 0x20,
	BUFFER_IS_COMPRESSED = 0x40,
	COMPRESSION_LZNT1 = 2,
	COMPRESSION_HUFFMAN = 4,
};

enum {
	CLOCK_OF_COUNTER = 1,
	CLOCK_OF_SYSTEM = 2,
	CLOCK_OF_CYCLES = 3,
};

struct buffer_header {
	uint32_t size;
	uint16_t cpu;
	uint32_t compression; /* in the first buffer */
	uint32_t end;
	uint16_t flags;
	uint16_t type;
	uint32_t first_word; /* of its records */
	bool is_whole;
};

static struct buffer_header parse_buffer_header(struct cursor in)
{
	struct buffer_header header = { .is_whole = cursor_left(&in) >= ETL_BUFFER_HEADER_SIZE };

	header.size = cursor_le32(&in);
	cursor_bytes(&in, 36);
	header.cpu = cursor_le16(&in);
	cursor_le16(&in);
	header.compression = cursor_le32(&in);
	header.end = cursor_le32(&in);
	header.flags = cursor_le16(&in);
	header.type = cursor_le16(&in);
	cursor_bytes(&in, 16);
	header.first_word = cursor_le32(&in);
	header.cpu &= header.flags & BUFFER_HAS_WIDE_CPU ? UINT16_MAX : UINT8_MAX;
	return header;
}

/* There is no magic number, but the first buffer begins with the kernel's record of opcode 0. */
bool etl_file_is_one(struct cursor start)
{
	struct buffer_header header = parse_buffer_header(start);
	uint32_t marker = header.first_word >> 16;

	cursor_bytes(&start, ETL_SIGNATURE_SIZE - 2);
	return header.type == BUFFER_TYPE_HEADER && (marker == 0xc001 || marker == 0xc002) &&
	       cursor_le16(&start) == 0 && !start.failed;
}

static struct cursor read_at(const struct etl_file *file, uint64_t offset, void *out, size_t size)
{
	ssize_t got = pread(file->fd, out, size, (off_t)offset);

	return cursor_over(out, got < 0 ? 0 : (size_t)got);
}

static bool parse_header(struct etl_record *record, struct etl_header *header)
{
	struct cursor *in = &record->payload;

	header->buffer_bytes = cursor_le32(in);
	header->major_version = cursor_u8(in);
	header->minor_version = cursor_u8(in);
	cursor_le16(in);
	header->build = cursor_le32(in);
	header->cpus = cursor_le32(in);
	header->end_time = cursor_le64(in);
	cursor_le64(in);
	header->mode = cursor_le32(in);
	header->buffers_written = cursor_le32(in);
	cursor_le32(in);
	header->pointer_bytes = cursor_le32(in) == 4 ? 4 : 8;
	header->lost_events = cursor_le32(in);
	header->megahertz = cursor_le32(in);
	cursor_bytes(in, 2 * record->pointer_bytes + TIME_ZONE_BYTES);
	header->boot_time = cursor_le64(in);
	header->frequency = cursor_le64(in);
	header->start_time = cursor_le64(in);
	header->clock = cursor_le32(in);
	header->lost_buffers = cursor_le32(in);
	header->cpus = MIN(header->cpus, MOST_CPUS);
	if (in->failed)
		return false;
	header->session_name = etl_text_of(etl_read_wide(in));
	return true;
}

static int64_t time_between(uint64_t from_file_time, uint64_t to_file_time)
{
	uint64_t ticks = to_file_time > from_file_time ? to_file_time - from_file_time : 0;

	return (int64_t)MIN(ticks, UINT64_C(1) << 50) * NS_PER_FILETIME;
}

static void set_clock(struct etl_file *file)
{
	const struct etl_header *header = &file->header;
	uint64_t hertz = header->clock == CLOCK_OF_CYCLES ? header->megahertz * UINT64_C(1000000)
							  : header->frequency;
	int64_t length_ns = time_between(header->start_time, header->end_time);

	if (header->clock == CLOCK_OF_SYSTEM || hertz < SLOWEST_CLOCK_HZ)
		hertz = NS_PER_S / NS_PER_FILETIME;
	file->tick_ns = (uint64_t)((((__int128)NS_PER_S << ETL_TICK_SHIFT) + hertz - 1) / hertz);
	/* The counter is the same in all sessions of a boot; their start times are coarser. */
	int64_t start_ns = header->clock == CLOCK_OF_COUNTER
				   ? etl_duration_ns(file, file->start_ticks)
				   : time_between(header->boot_time, header->start_time);

	file->span = (struct time_range){ start_ns, start_ns + length_ns };
	file->plausible = (struct time_range){
		start_ns - HOUR_NS,
		start_ns + (length_ns ?: LONGEST_OPEN_SESSION_NS) + HOUR_NS,
	};
}

static struct error *read_header(struct etl_file *file)
{
	g_autofree uint8_t *bytes = g_malloc(LARGEST_RECORD);
	struct cursor in = read_at(file, 0, bytes, LARGEST_RECORD);
	struct buffer_header buffer = parse_buffer_header(in);
	struct etl_record record = { file };

	cursor_bytes(&in, ETL_BUFFER_HEADER_SIZE);
	if (!etl_record_read(&in, &record) || !parse_header(&record, &file->header))
		return error_new(ERROR_FAILED,
				 "a Windows trace that is cut or damaged inside its own header");
	if ((file->header.mode & ETL_MODE_COMPRESSED) &&
	    (buffer.compression == COMPRESSION_LZNT1 || buffer.compression == COMPRESSION_HUFFMAN))
		return error_new(
			ERROR_FAILED,
			"a Windows trace compressed by %s, which xlens does not read; expand it there with xperf -merge",
			buffer.compression == COMPRESSION_LZNT1 ? "LZNT1" : "XPRESS with Huffman");
	in = cursor_over(record.header + 16, sizeof(uint64_t));
	file->start_ticks = (int64_t)cursor_le64(&in);
	set_clock(file);
	return NULL;
}

static bool is_usable(struct buffer_header header)
{
	uint32_t room = header.flags & BUFFER_IS_COMPRESSED ? LARGEST_BUFFER : header.size;

	return header.is_whole && header.size >= ETL_BUFFER_HEADER_SIZE &&
	       header.size <= LARGEST_BUFFER && header.end <= room && header.cpu < MOST_CPUS;
}

/* What any other bytes are unlikely to pass for. */
static bool is_convincing(const struct etl_file *file, struct buffer_header header)
{
	uint32_t full_size = file->header.buffer_bytes;

	if (!is_usable(header) || header.end <= ETL_BUFFER_HEADER_SIZE || header.end > full_size ||
	    header.type >= BUFFER_TYPE_COUNT || header.cpu >= file->header.cpus ||
	    header.flags > UINT8_MAX)
		return false;
	if (header.flags & BUFFER_IS_COMPRESSED)
		return header.size <= full_size && header.size > ETL_BUFFER_HEADER_SIZE;
	return header.size == full_size &&
	       (header.first_word >> 24 == 0xc0 || header.first_word >> 24 == 0x90);
}

/* The offset of the next buffer, or the file's size. Space that was never written is no damage. */
static uint64_t search_buffer(struct etl_file *file, uint64_t offset, uint64_t expected)
{
	g_autofree uint8_t *bytes = g_malloc(SEARCH_BYTES + ETL_SIGNATURE_SIZE);
	bool is_blank = true;

	for (; offset < file->bytes; offset += SEARCH_BYTES) {
		struct cursor in = read_at(file, offset, bytes, SEARCH_BYTES + ETL_SIGNATURE_SIZE);

		if (cursor_is_zeros(in))
			continue;
		for (size_t step = 0; step < SEARCH_BYTES && cursor_left(&in); step++) {
			if (is_convincing(file, parse_buffer_header(in))) {
				file->damaged_parts++;
				return offset + step;
			}
			is_blank &= cursor_u8(&in) == 0 || offset + step < expected;
		}
	}
	file->damaged_parts += !is_blank;
	return file->bytes;
}

static struct buffer_header header_at(const struct etl_file *file, uint64_t offset)
{
	uint8_t bytes[ETL_SIGNATURE_SIZE];

	return parse_buffer_header(read_at(file, offset, bytes, sizeof(bytes)));
}

static struct etl_buffer describe_buffer(const struct etl_file *file, struct buffer_header header,
					 uint64_t offset)
{
	uint32_t size = (uint32_t)MIN(header.size, file->bytes - offset);
	/* One that was saved while it was being filled does not say where its records end. */
	uint32_t end = header.end < ETL_BUFFER_HEADER_SIZE ? header.size : header.end;

	return (struct etl_buffer){
		offset + ETL_BUFFER_HEADER_SIZE,
		size - ETL_BUFFER_HEADER_SIZE,
		end - ETL_BUFFER_HEADER_SIZE,
		header.cpu,
		.is_compressed = header.flags & BUFFER_IS_COMPRESSED,
		.is_cut = size < header.size,
	};
}

/* A size that is wrong could skip whole buffers, so a search begins inside the last good one. */
static struct error *list_buffers(struct etl_file *file)
{
	uint64_t expanded = 0;
	uint64_t search_from = 1;
	bool is_cut = false;

	for (uint64_t offset = 0; offset < file->bytes;) {
		struct buffer_header header = header_at(file, offset);

		if (!header.is_whole) {
			is_cut = true;
			break;
		}
		if (!is_usable(header)) {
			offset = search_buffer(file, search_from, offset);
			search_from = offset + 1;
			continue;
		}
		struct etl_buffer buffer = describe_buffer(file, header, offset);

		g_array_append_val(file->buffers, buffer);
		expanded += buffer.filled_bytes;
		if (expanded > EXPANSION_ALLOWANCE + MOST_EXPANSION * file->bytes)
			return error_new(
				ERROR_FAILED,
				"it would expand to over %d times its size, as no trace does",
				MOST_EXPANSION);
		if (file->buffers->len > MOST_BUFFERS)
			return error_new(ERROR_FAILED, "it has over %d buffers, the limit",
					 MOST_BUFFERS);
		is_cut = buffer.is_cut;
		search_from = offset + 1;
		offset += header.size;
	}
	/* A circular file has had more buffers written than it holds. */
	file->is_complete = file->header.end_time && !is_cut &&
			    (file->buffers->len >= file->header.buffers_written ||
			     file->damaged_parts || (file->header.mode & ETL_MODE_CIRCULAR));
	return NULL;
}

struct error *etl_file_open(int fd, struct etl_file **out)
{
	AUTO(etl_file) *file = g_new0(struct etl_file, 1);

	file->fd = fd;
	file->bytes = (uint64_t)lseek(fd, 0, SEEK_END);
	file->buffers = g_array_new(false, false, sizeof(struct etl_buffer));
	TRY(read_header(file));
	TRY(list_buffers(file));
	*out = take(file);
	return NULL;
}

void etl_file_free(struct etl_file *file)
{
	close(file->fd);
	g_free(file->header.session_name);
	g_array_unref(file->buffers);
	g_free(file);
}

size_t etl_buffer_room(const struct etl_buffer *buffer)
{
	return (size_t)buffer->filled_bytes + XPRESS_SLACK;
}

struct cursor etl_file_read(const struct etl_file *file, const struct etl_buffer *buffer,
			    uint8_t *room)
{
	if (!buffer->is_compressed)
		return read_at(file, buffer->offset, room, buffer->filled_bytes);
	g_autofree uint8_t *stored = g_malloc(buffer->stored_bytes);

	return cursor_over(
		room, xpress_expand(read_at(file, buffer->offset, stored, buffer->stored_bytes),
				    room, buffer->filled_bytes));
}
