#include "import/etl/format/record.h"

#include "base/text.h"

enum {
	MARKER_OF_EVENT = 0xc0,
	MARKER_OF_MESSAGE = 0x90,
	OPCODE_SWITCH_BATCH = 37,
	PREFETCH_BYTES = 1024,
};

/* In a modern header; a classic one has its GUID in the same place. */
enum {
	AT_FLAGS = 4,
	AT_GUID = 24,
	AT_ACTIVITY = 64,
	MODERN_HEADER_SIZE = 80,
};

enum {
	MODERN_HAS_ITEMS = 0x01,
	MODERN_IS_ONE_STRING = 0x04,
};

enum {
	ITEM_RELATED_ACTIVITY = 1,
	ITEM_STACK_32 = 5,
	ITEM_STACK_64 = 6,
	ITEM_SCHEMA = 11,
	ITEM_TRAITS = 12,
};

enum {
	MESSAGE_HAS_SEQUENCE = 0x01,
	MESSAGE_HAS_GUID = 0x02,
	MESSAGE_HAS_COMPONENT = 0x04,
	MESSAGE_HAS_TIME = 0x08 | 0x10,
	MESSAGE_HAS_THREAD = 0x20,
	MESSAGE_IS_32_BIT = 0x40,
};

/* By a header's third byte. */
static const struct kind {
	uint8_t header_bytes;
	uint8_t pointer_bytes;
	uint8_t form;
} kinds[UINT8_MAX + 1] = {
	[1] = { 32, 4, FORM_KERNEL },	[2] = { 32, 8, FORM_KERNEL },
	[3] = { 24, 4, FORM_KERNEL },	[4] = { 24, 8, FORM_KERNEL },
	[16] = { 16, 4, FORM_KERNEL },	[17] = { 16, 8, FORM_KERNEL },
	[10] = { 48, 4, FORM_CLASSIC }, [20] = { 48, 8, FORM_CLASSIC },
	[11] = { 72, 4, FORM_CLASSIC }, [21] = { 72, 8, FORM_CLASSIC },
	[18] = { 80, 4, FORM_MODERN },	[19] = { 80, 8, FORM_MODERN },
};

static const struct kind message_kind = { 8, 8, FORM_MESSAGE };

struct guid etl_read_guid(struct cursor *in)
{
	const uint8_t *bytes = cursor_bytes(in, sizeof(struct guid));
	struct guid guid = { 0 };

	if (bytes)
		memcpy(&guid, bytes, sizeof(guid));
	return guid;
}

struct cursor etl_read_wide(struct cursor *in)
{
	size_t size = text_utf16_bytes(in->at, cursor_left(in));
	struct cursor text = cursor_slice(in, size);

	cursor_bytes(in, MIN(cursor_left(in), 2));
	return text;
}

char *etl_text_of(struct cursor wide)
{
	GString *text = g_string_sized_new(MIN(cursor_left(&wide) / 2, PATH_MAX / 16));

	text_append_utf16(text, wide);
	return g_string_free(text, false);
}

static inline void set_time(struct etl_record *record, uint64_t ticks)
{
	int64_t time_ns = etl_time_ns(record->file, ticks);

	record->has_wrong_time = time_ns < record->file->plausible.from_ns ||
				 time_ns > record->file->plausible.to_ns;
	record->time_ns = record->has_wrong_time ? record->time_ns : time_ns;
}

/* The reads from a header are at fixed places, and it is known to be whole. */
static inline uint64_t header_number(const struct etl_record *record, size_t offset, size_t size)
{
	struct cursor in = { record->header + offset, record->header + offset + size };

	return cursor_le(&in, size);
}

static inline __attribute__((always_inline)) void read_thread_and_time(struct etl_record *record)
{
	record->tid = (uint32_t)header_number(record, 8, 4);
	record->pid = (uint32_t)header_number(record, 12, 4);
	set_time(record, header_number(record, 16, 8));
}

static inline void read_kernel_header(struct etl_record *record, bool has_thread)
{
	uint8_t extras = record->header[1]; /* counters, and a PEBS index */

	record->version = record->header[0];
	record->opcode = record->header[6];
	record->group = record->header[7];
	if (has_thread)
		read_thread_and_time(record);
	else
		set_time(record, header_number(record, 8, 8));
	if (extras)
		cursor_bytes(&record->payload, sizeof(uint64_t) * ((extras & 7) + (extras >> 7)));
	/* A batch is written when it is full, but belongs where it began. */
	if (record->group == GROUP_THREAD && record->opcode == OPCODE_SWITCH_BATCH) {
		struct cursor batch = record->payload;

		set_time(record, cursor_le64(&batch));
	}
}

static struct guid header_guid(const struct etl_record *record, size_t offset)
{
	struct cursor in = cursor_over(record->header + offset, sizeof(struct guid));

	return etl_read_guid(&in);
}

static void read_classic_header(struct etl_record *record)
{
	record->opcode = record->header[4];
	record->version = (uint16_t)header_number(record, 6, 2);
	record->group = etl_group_of_guid(header_guid(record, AT_GUID));
	read_thread_and_time(record);
}

/* Steps over one, and says whether another follows. */
static inline bool read_item(struct cursor *in, unsigned *type, struct cursor *data)
{
	uint16_t size = cursor_le16(in);
	struct cursor item = cursor_slice(in, MAX(size, 8) - sizeof(size));

	*type = cursor_le16(&item);
	bool has_next = cursor_le16(&item) & 1;

	*data = cursor_slice(&item, cursor_le16(&item));
	return has_next;
}

static void skip_items(struct etl_record *record)
{
	struct cursor items = record->payload;
	struct cursor data;
	unsigned type;

	while (read_item(&items, &type, &data))
		;
	/* Items that make no sense are shown as part of the payload. */
	if (!items.failed)
		record->payload = items;
}

/* `in` follows the part that all have. Returns its descriptor. */
static struct etl_descriptor read_message_header(struct cursor *in, struct etl_record *record)
{
	struct etl_descriptor descriptor = { .id = (uint16_t)header_number(record, 4, 2) };
	uint64_t options = header_number(record, 6, 2);

	record->pointer_bytes = options & MESSAGE_IS_32_BIT ? 4 : 8;
	cursor_bytes(in, options & MESSAGE_HAS_SEQUENCE ? 4 : 0);
	if (options & MESSAGE_HAS_GUID)
		descriptor.guid = etl_read_guid(in);
	else if (options & MESSAGE_HAS_COMPONENT)
		cursor_le32(in);
	if (options & MESSAGE_HAS_TIME)
		set_time(record, cursor_le64(in));
	if (options & MESSAGE_HAS_THREAD) {
		record->tid = cursor_le32(in);
		record->pid = cursor_le32(in);
	}
	return descriptor;
}

bool etl_record_read(struct cursor *in, struct etl_record *record)
{
	struct cursor ahead = *in;
	uint32_t first = cursor_le32(&ahead);
	bool is_message = first >> 24 == MARKER_OF_MESSAGE;
	struct kind kind = is_message ? message_kind : kinds[first >> 16 & 0xff];
	uint16_t size = kind.form == FORM_KERNEL ? cursor_le16(&ahead) : (uint16_t)first;

	if (!cursor_left(in) || first == UINT32_MAX)
		return false;
	if (!kind.header_bytes || (!is_message && first >> 24 != MARKER_OF_EVENT) ||
	    size < kind.header_bytes || size > cursor_left(in)) {
		cursor_fail(in);
		return false;
	}
	/* Where the next record is depends on this one, so the CPU does not fetch it by itself. */
	__builtin_prefetch(in->at + MIN(cursor_left(in), PREFETCH_BYTES));
	__builtin_prefetch(in->at + MIN(cursor_left(in), PREFETCH_BYTES + 64));
	record->header = in->at;
	record->payload.at = in->at + kind.header_bytes;
	record->payload.end = in->at + size;
	record->payload.failed = false;
	record->pid = record->tid = ETL_NOBODY;
	record->group = GROUP_PROVIDER;
	record->version = record->opcode = 0;
	record->pointer_bytes = kind.pointer_bytes;
	record->form = kind.form;
	record->has_wrong_time = false;
	cursor_bytes(in, MIN((size + 7U) & ~7U, cursor_left(in)));
	if (kind.form == FORM_KERNEL) {
		read_kernel_header(record, kind.header_bytes > 16);
	} else if (kind.form == FORM_MODERN) {
		read_thread_and_time(record);
		if (record->header[AT_FLAGS] & MODERN_HAS_ITEMS)
			skip_items(record);
	} else if (kind.form == FORM_CLASSIC) {
		read_classic_header(record);
	} else {
		read_message_header(&record->payload, record);
	}
	return true;
}

void etl_read_descriptor(struct cursor *in, struct etl_descriptor *descriptor)
{
	descriptor->id = cursor_le16(in);
	descriptor->version = cursor_u8(in);
	descriptor->channel = cursor_u8(in);
	descriptor->level = cursor_u8(in);
	descriptor->opcode = cursor_u8(in);
	descriptor->task = cursor_le16(in);
	descriptor->keywords = cursor_le64(in);
}

static struct cursor record_from(const struct etl_record *record, size_t offset)
{
	return (struct cursor){ record->header + offset, record->payload.end };
}

struct etl_descriptor etl_record_descriptor(const struct etl_record *record)
{
	struct etl_descriptor descriptor = { .version = (uint8_t)record->version,
					     .opcode = record->opcode };

	if (record->form == FORM_MESSAGE) {
		struct cursor in = record_from(record, message_kind.header_bytes);
		struct etl_record copy = *record;

		return read_message_header(&in, &copy);
	}
	if (record->form == FORM_KERNEL) {
		const struct etl_class *class = etl_class_of_group(record->group);

		descriptor.guid = class ? class->guid : descriptor.guid;
		descriptor.id = (uint16_t)(record->group << 8 | record->opcode);
		return descriptor;
	}
	struct cursor rest = cursor_over(record->header + AT_GUID + sizeof(struct guid), 16);

	descriptor.guid = header_guid(record, AT_GUID);
	if (record->form == FORM_MODERN)
		etl_read_descriptor(&rest, &descriptor);
	else
		descriptor.level = record->header[5];
	return descriptor;
}

bool etl_record_has_items(const struct etl_record *record)
{
	return record->form == FORM_MODERN &&
	       record->payload.at > record->header + MODERN_HEADER_SIZE;
}

struct etl_extras etl_record_extras(const struct etl_record *record)
{
	struct etl_extras extras = { 0 };

	if (record->form != FORM_MODERN)
		return extras;
	struct cursor in = record_from(record, MODERN_HEADER_SIZE);
	uint8_t flags = record->header[AT_FLAGS];

	extras.is_one_string = flags & MODERN_IS_ONE_STRING;
	extras.activity = header_guid(record, AT_ACTIVITY);
	for (bool has_next = flags & MODERN_HAS_ITEMS; has_next;) {
		struct cursor data;
		unsigned type;

		has_next = read_item(&in, &type, &data);
		if (type == ITEM_RELATED_ACTIVITY) {
			extras.related_activity = etl_read_guid(&data);
		} else if (type == ITEM_SCHEMA) {
			extras.schema = data;
		} else if (type == ITEM_TRAITS) {
			extras.traits = data;
		} else if (type == ITEM_STACK_32 || type == ITEM_STACK_64) {
			extras.address_bytes = type == ITEM_STACK_32 ? 4 : 8;
			extras.stack_match = cursor_le64(&data);
			extras.stack = data;
		}
	}
	return extras;
}
