#include "record/sources/mappings.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "base/cursor.h"
#include "record/sources/perf_event.h"

enum {
	CONTROL_PAGE_BYTES = 4096,
	DATA_BYTES = 1 << 20, /* per CPU: some 8,000 mappings */
	TIME_BYTES = 8,	      /* at the end of every record */
};

struct mapping_source {
	GArray *events;
	GPtrArray *buffers; /* one for each event */
	uint8_t record[UINT16_MAX];
};

/*
 * Build ids are not asked for. Older kernels then flag the same record as having one for every
 * later listener too, which would garble the recording of a perf that runs beside us.
 */
struct error *mapping_source_open(struct mapping_source **out)
{
	AUTO(mapping_source) *source = g_new0(struct mapping_source, 1);
	struct perf_event_attr attributes = {
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = true,
		.mmap = true,
		.mmap2 = true,
		.comm = true,
		.comm_exec = true,
		.use_clockid = true,
		.clockid = CLOCK_BOOTTIME,
	};

	source->buffers = g_ptr_array_new();
	TRY(cpu_events_open(attributes, NO_PROGRAM, &source->events));
	for (unsigned i = 0; i < source->events->len; i++) {
		void *buffer =
			mmap(NULL, CONTROL_PAGE_BYTES + DATA_BYTES, PROT_READ | PROT_WRITE,
			     MAP_SHARED, g_array_index(source->events, struct cpu_event, i).fd, 0);

		if (buffer == MAP_FAILED)
			return error_advise(error_from_errno("cannot map a perf buffer"),
					    "run as root, or raise `ulimit -l`");
		g_ptr_array_add(source->buffers, buffer);
	}
	*out = take(source);
	return NULL;
}

void mapping_source_free(struct mapping_source *source)
{
	for (unsigned i = 0; i < source->buffers->len; i++)
		munmap(source->buffers->pdata[i], CONTROL_PAGE_BYTES + DATA_BYTES);
	g_ptr_array_unref(source->buffers);
	g_clear_pointer(&source->events, g_array_unref);
	g_free(source);
}

static void read_mapping(struct cursor *in, struct mapped_code *code)
{
	code->start = cursor_le64(in);
	code->size = cursor_le64(in);
	code->offset = cursor_le64(in);
	uint32_t major = cursor_le32(in);

	code->device = makedev(major, cursor_le32(in));
	code->inode = cursor_le64(in);
	code->generation = cursor_le64(in);
	code->has_generation = true;
	cursor_bytes(in, 8); /* protection and flags */
	mapped_code_set_path(code, cursor_string(in));
}

static void queue_record(const struct perf_event_header *header, struct cursor in, int64_t time_ns,
			 struct change_queue *changes)
{
	bool is_exec =
		header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC);
	uint32_t pid = cursor_le32(&in);
	uint32_t tid = cursor_le32(&in);

	/* A process outside our PID namespace has pid 0. */
	if (!pid || (!is_exec && header->type != PERF_RECORD_MMAP2))
		return;
	struct change *change = change_queue_add(
		changes, is_exec ? CHANGE_EXEC_BEGAN : CHANGE_MAPPED, time_ns, pid);

	change->tid = tid;
	if (!is_exec)
		read_mapping(&in, &change->code);
}

static void copy_from_ring(const uint8_t *data, uint64_t position, void *out, size_t size)
{
	size_t start = position % DATA_BYTES;
	size_t before_wrap = MIN(size, DATA_BYTES - start);

	memcpy(out, data + start, before_wrap);
	memcpy((uint8_t *)out + before_wrap, data, size - before_wrap);
}

static bool drain_buffer(struct mapping_source *source, unsigned index,
			 struct change_queue *changes, struct trace_writer *writer)
{
	struct perf_event_mmap_page *control = source->buffers->pdata[index];
	const uint8_t *data = (const uint8_t *)control + CONTROL_PAGE_BYTES;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;
	bool has_lost = false;

	for (uint64_t tail = control->data_tail; tail < head; tail += header.size) {
		int64_t time_ns;

		copy_from_ring(data, tail, &header, sizeof(header));
		copy_from_ring(data, tail, source->record, header.size);
		copy_from_ring(data, tail + header.size - TIME_BYTES, &time_ns, TIME_BYTES);
		struct cursor in = cursor_over(source->record, header.size);

		cursor_bytes(&in, sizeof(header));
		if (header.type != PERF_RECORD_LOST) {
			queue_record(&header, in, time_ns, changes);
			continue;
		}
		cursor_le64(&in); /* the event's id */
		trace_write(writer, EVENT_LOSS, time_ns,
			    [LOSS_CPU] = g_array_index(source->events, struct cpu_event, index).cpu,
			    [LOSS_KIND] = LOSS_LIFETIMES, [LOSS_COUNT] = (int64_t)cursor_le64(&in));
		has_lost = true;
	}
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	return has_lost;
}

bool mapping_source_drain(struct mapping_source *source, struct change_queue *changes,
			  struct trace_writer *writer)
{
	bool has_lost = false;

	for (unsigned i = 0; i < source->buffers->len; i++)
		has_lost |= drain_buffer(source, i, changes, writer);
	return has_lost;
}
