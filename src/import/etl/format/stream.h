/* The records of some ETL files, read twice: as they lie, and then in order of time. */
#pragma once

#include "import/etl/format/record.h"

struct etl_stream;

struct etl_tally {
	uint64_t records;
	uint64_t record_bytes;
	unsigned damaged_buffers;
	struct time_range times; /* that holds every record */
};

/*
 * Each may consume the record's payload, which is gone when it returns. The first says whether the
 * record is wanted again; a buffer in which none is gets no replay.
 */
typedef bool etl_surveyor(void *context, struct etl_record *record);
typedef void etl_handler(void *context, struct etl_record *record);

/* `files`, of struct etl_file, must outlive it. */
struct etl_stream *etl_stream_new(const GPtrArray *files);
void etl_stream_free(struct etl_stream *stream);
DEFINE_AUTO(etl_stream)

struct etl_tally etl_stream_survey(struct etl_stream *stream, etl_surveyor *survey, void *context);

/* After the survey. Records of one time keep the files' order. */
void etl_stream_replay(struct etl_stream *stream, etl_handler *handle, void *context);

/* Whether the kernel wrote records to it, besides those that every file has. */
bool etl_file_is_of_kernel(const struct etl_file *file);
