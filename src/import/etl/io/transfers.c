#include "base/keyed.h"
#include "base/sorted.h"
#include "import/etl/code/stacks.h"
#include "import/etl/io/io.h"
#include "import/etl/machine/paths.h"
#include "import/etl/machine/system.h"
#include "trace/io_words.h"

enum {
	OPCODE_READ = 10,
	OPCODE_WRITE = 11,
	OPCODE_READ_ISSUED = 12,
	OPCODE_WRITE_ISSUED = 13,
	OPCODE_FLUSH = 14,
	OPCODE_FLUSH_ISSUED = 15,
};

/* A transfer is logged as it ends. */
struct transfer {
	uint32_t disk;
	uint32_t tid;
	uint32_t bytes;
	int64_t offset;
	uint64_t file_key;
	uint64_t request;
	int64_t start_ns;
};

struct issue {
	uint32_t tid;
	uint32_t stack;
	uint16_t cpu;
	bool is_open;
};

/* The time_key() of each start and each end, both in order; so not in pairs. */
struct load {
	GArray *starts;
	GArray *ends;
};

struct transfers {
	struct keyed disk_loads;
	struct keyed thread_loads;
	struct keyed issues; /* by request */
};

static void clear_load(void *load)
{
	g_array_unref(((struct load *)load)->starts);
	g_array_unref(((struct load *)load)->ends);
}

static void begin(struct import *import)
{
	import->transfers = g_new(struct transfers, 1);
	*import->transfers = (struct transfers){ keyed_new(sizeof(struct load), clear_load),
						 keyed_new(sizeof(struct load), clear_load),
						 keyed_new(sizeof(struct issue), NULL) };
}

static uint32_t read_issuer(struct etl_record *record)
{
	return record->version >= 3 ? cursor_le32(&record->payload) : record->tid;
}

static struct transfer read_transfer(struct etl_record *record)
{
	struct cursor *in = &record->payload;
	struct transfer transfer = { cursor_le32(in), .offset = NOT_APPLICABLE };

	cursor_le32(in);
	if (record->opcode != OPCODE_FLUSH) {
		transfer.bytes = cursor_le32(in);
		cursor_le32(in);
		transfer.offset = (int64_t)cursor_le64(in);
		transfer.file_key = etl_read_pointer(record);
		transfer.request = etl_read_pointer(record);
	}
	int64_t start_ns =
		record->time_ns - etl_duration_ns(record->file, (int64_t)cursor_le64(in));

	transfer.start_ns = start_ns < record->file->plausible.from_ns
				    ? record->time_ns
				    : MIN(start_ns, record->time_ns);
	if (record->opcode == OPCODE_FLUSH)
		transfer.request = etl_read_pointer(record);
	transfer.tid = read_issuer(record);
	return transfer;
}

static void add_load(struct keyed *loads, uint32_t id, int64_t start_ns, int64_t end_ns)
{
	struct load *load = keyed_get(loads, id, 0);
	uint64_t start = time_key(start_ns);
	uint64_t end = time_key(end_ns);

	if (!load->starts)
		*load = (struct load){ g_array_new(false, false, sizeof(start)),
				       g_array_new(false, false, sizeof(end)) };
	g_array_append_val(load->starts, start);
	g_array_append_val(load->ends, end);
}

static void survey_transfer(struct import *import, struct etl_record *record)
{
	struct transfer transfer = read_transfer(record);

	if (record->payload.failed)
		return;
	add_load(&import->transfers->disk_loads, transfer.disk, transfer.start_ns, record->time_ns);
	add_load(&import->transfers->thread_loads, transfer.tid, transfer.start_ns,
		 record->time_ns);
}

static void sort_loads(struct keyed *loads)
{
	FOR_EACH_IN(struct load, load, loads->items) {
		g_array_sort(load->starts, compare_by_start);
		g_array_sort(load->ends, compare_by_start);
	}
}

static void prepare(struct import *import)
{
	sort_loads(&import->transfers->disk_loads);
	sort_loads(&import->transfers->thread_loads);
}

static int64_t count_outstanding(const struct keyed *loads, uint32_t id, int64_t time_ns)
{
	const struct load *load = keyed_find(loads, id, 0);

	return load ? (int64_t)(sorted_count_up_to(load->starts, time_key(time_ns)) -
				sorted_count_up_to(load->ends, time_key(time_ns)))
		    : 0;
}

bool transfers_is_awaited(const struct import *import, uint32_t tid, int64_t time_ns)
{
	return count_outstanding(&import->transfers->thread_loads, tid, time_ns);
}

static void convert_issue(struct import *import, struct etl_record *record)
{
	uint64_t request = etl_read_pointer(record);
	uint32_t tid = read_issuer(record);

	if (!record->payload.failed)
		*(struct issue *)keyed_get(&import->transfers->issues, request, 0) = (struct issue){
			tid,
			etl_stack_write_own(import, record,
					    record->tid == ETL_NOBODY ? tid : record->tid),
			record->cpu, true
		};
}

static void convert_transfer(struct import *import, struct etl_record *record)
{
	struct transfers *transfers = import->transfers;
	struct transfer transfer = read_transfer(record);
	struct issue *found = keyed_find(&transfers->issues, transfer.request, 0);
	struct issue issue =
		found && found->is_open ? *found : (struct issue){ transfer.tid, 0, record->cpu };
	bool is_flush = record->opcode == OPCODE_FLUSH;
	int64_t depth = count_outstanding(&transfers->disk_loads, transfer.disk, transfer.start_ns);

	if (record->payload.failed)
		return;
	if (found)
		found->is_open = false;
	trace_write(
		import->writer, EVENT_DISK_IO,
		transfer.start_ns, [IO_DURATION] = record->time_ns - transfer.start_ns,
		[IO_CPU] = issue.cpu, [IO_TID] = record->version >= 3 ? transfer.tid : issue.tid,
		[IO_STACK] = issue.stack,
		[IO_OP] =
			trace_write_word(import->writer, is_flush			 ? "flush"
							 : record->opcode == OPCODE_READ ? "read"
											 : "write"),
		[TRANSFER_DISK] = system_write_disk_name(import, transfer.disk),
		[TRANSFER_OFFSET] = transfer.offset, [TRANSFER_BYTES] = transfer.bytes,
		[TRANSFER_FILE] =
			is_flush ? trace_write_word(import->writer, FILE_ALL)
				 : paths_write_file(import, transfer.file_key, transfer.start_ns),
		[TRANSFER_FILE_OFFSET] = NOT_APPLICABLE, [TRANSFER_DEPTH] = MAX(depth, 1));
}

static void finish(struct import *import)
{
	keyed_clear(&import->transfers->disk_loads);
	keyed_clear(&import->transfers->thread_loads);
	keyed_clear(&import->transfers->issues);
	g_free(import->transfers);
}

static const struct hook hooks[] = {
	{ GROUP_DISK, OPCODE_READ, OPCODE_FLUSH, survey_transfer, convert_transfer, "DISK_IO" },
	{ GROUP_DISK, OPCODE_READ_ISSUED, OPCODE_READ_ISSUED, NULL, convert_issue, "DISK_IO_INIT",
	  "DiskReadInit" },
	{ GROUP_DISK, OPCODE_WRITE_ISSUED, OPCODE_WRITE_ISSUED, NULL, convert_issue, "DISK_IO_INIT",
	  "DiskWriteInit" },
	{ GROUP_DISK, OPCODE_FLUSH_ISSUED, OPCODE_FLUSH_ISSUED, NULL, convert_issue, "DISK_IO_INIT",
	  "DiskFlushInit" },
	END_OF_HOOKS,
};

const struct area transfers_area = { hooks, begin, prepare, finish };
