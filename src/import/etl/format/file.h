/* An ETL file as a header and a run of buffers. It is read, not mapped, so it takes no memory. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/units.h"

enum {
	ETL_BUFFER_HEADER_SIZE = 72,
	ETL_SIGNATURE_SIZE = 80,
	ETL_MODE_CIRCULAR = 0x2,
	ETL_MODE_COMPRESSED = 0x04000000,
};

struct etl_header {
	uint32_t buffer_bytes;
	uint8_t major_version;
	uint8_t minor_version;
	uint32_t build;
	uint32_t cpus;
	uint32_t mode;
	uint32_t buffers_written;
	uint32_t pointer_bytes;
	uint32_t lost_events;
	uint32_t lost_buffers;
	uint32_t megahertz;
	uint32_t clock;
	uint64_t frequency;
	uint64_t boot_time; /* these three are FILETIMEs */
	uint64_t start_time;
	uint64_t end_time;
	char *session_name;
};

struct etl_buffer {
	uint64_t offset;       /* this and the sizes are of what follows its header */
	uint32_t stored_bytes; /* that the file has */
	uint32_t filled_bytes; /* by records, once it is expanded */
	uint16_t cpu;
	bool is_compressed;
	bool is_cut; /* by the end of the file */
};

struct etl_file {
	int fd;
	const char *path; /* this and the next are for whoever opened it */
	bool is_archived;
	uint64_t bytes;
	struct etl_header header;
	GArray *buffers;
	unsigned damaged_parts;
	bool is_complete;
	/* Times are nanoseconds since the machine booted. */
	struct time_range span;	     /* it is empty if the session was never stopped */
	struct time_range plausible; /* a record's time outside this is damage */
	int64_t start_ticks;
	uint64_t tick_ns; /* with ETL_TICK_SHIFT bits of fraction */
};

#define ETL_TICK_SHIFT 48

/* By a file's first ETL_SIGNATURE_SIZE bytes. */
bool etl_file_is_one(struct cursor start);

/* Takes `fd`. */
struct error *etl_file_open(int fd, struct etl_file **out);
void etl_file_free(struct etl_file *file);
DEFINE_AUTO(etl_file)

/* The memory that etl_file_read() needs for it. */
size_t etl_buffer_room(const struct etl_buffer *buffer);

/* Its records, in `room`; fewer than `filled_bytes` if it is damaged. Safe from any thread. */
struct cursor etl_file_read(const struct etl_file *file, const struct etl_buffer *buffer,
			    uint8_t *room);

/* Of a length of time on the file's clock. It is at most some years. */
static inline int64_t etl_duration_ns(const struct etl_file *file, int64_t ticks)
{
	__int128 ns = (__int128)ticks * file->tick_ns >> ETL_TICK_SHIFT;

	return (int64_t)CLAMP(ns, -(INT64_C(1) << 57), INT64_C(1) << 57);
}

static inline int64_t etl_time_ns(const struct etl_file *file, uint64_t ticks)
{
	return file->span.from_ns +
	       etl_duration_ns(file, (int64_t)(ticks - (uint64_t)file->start_ticks));
}
