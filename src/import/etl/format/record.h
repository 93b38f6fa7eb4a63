/* One record of an ETL buffer, under whichever of its headers. */
#pragma once

#include "import/etl/format/classes.h"
#include "import/etl/format/file.h"

/* A pid or a tid that a record does not give. Windows writes it so too. */
#define ETL_NOBODY UINT32_MAX

enum etl_form {
	FORM_KERNEL,
	FORM_CLASSIC,
	FORM_MODERN,
	FORM_MESSAGE, /* of WPP */
};

struct etl_record {
	const struct etl_file *file;
	int64_t time_ns;
	struct cursor payload; /* after any extended items */
	const uint8_t *header;
	uint32_t pid;
	uint32_t tid;
	uint16_t cpu;
	uint16_t group;
	uint16_t version;
	uint8_t opcode;
	uint8_t pointer_bytes;
	uint8_t form;
	bool has_wrong_time; /* then it has that of the record before */
};

/* What a provider's record says of its own type. It has no padding, so it can be compared whole. */
struct etl_descriptor {
	struct guid guid;
	uint64_t keywords;
	uint16_t id;
	uint16_t task;
	uint8_t version;
	uint8_t level;
	uint8_t opcode;
	uint8_t channel;
};

/* Its extended items, and its header's flags. Those that it lacks are empty. */
struct etl_extras {
	struct guid activity;
	struct guid related_activity;
	struct cursor schema;
	struct cursor traits;
	struct cursor stack; /* addresses of `address_bytes` */
	unsigned address_bytes;
	uint64_t stack_match;
	bool is_one_string;
};

/*
 * Reads the next one over `record`, which keeps its file and its CPU. False at the buffer's end;
 * if that is because of damage, `in` has failed.
 */
bool etl_record_read(struct cursor *in, struct etl_record *record);

struct etl_descriptor etl_record_descriptor(const struct etl_record *record);
bool etl_record_has_items(const struct etl_record *record);
struct etl_extras etl_record_extras(const struct etl_record *record);

/* The part of a descriptor after its GUID, as a modern header lays it out. */
void etl_read_descriptor(struct cursor *in, struct etl_descriptor *descriptor);

struct guid etl_read_guid(struct cursor *in);

/* UTF-16 up to a NUL, which may be missing at the end. It never fails. */
struct cursor etl_read_wide(struct cursor *in);
char *etl_text_of(struct cursor wide);

static inline uint64_t etl_read_pointer(struct etl_record *record)
{
	return record->pointer_bytes == 8 ? cursor_le64(&record->payload)
					  : cursor_le32(&record->payload);
}

static inline void etl_skip_pointers(struct etl_record *record, unsigned count)
{
	cursor_bytes(&record->payload, count * record->pointer_bytes);
}

/* When what the record ends began. If the payload's time cannot be right, that is now. */
static inline int64_t etl_read_start_time(struct etl_record *record)
{
	int64_t time_ns = etl_time_ns(record->file, cursor_le64(&record->payload));

	return time_ns < record->file->plausible.from_ns ? record->time_ns
							 : MIN(time_ns, record->time_ns);
}
