/* Page faults, and the memory that processes take and give back. */
#include "import/etl/code/stacks.h"
#include "import/etl/io/io.h"
#include "import/etl/machine/paths.h"
#include "import/etl/schedule/schedule.h"
#include "trace/io_words.h"

enum {
	OPCODE_TRANSITION = 10,
	OPCODE_DEMAND_ZERO,
	OPCODE_COPY_ON_WRITE,
	OPCODE_HARD_FAULT = 32,
	OPCODE_ALLOCATE = 98,
	OPCODE_FREE,
	MEMORY_COMMIT = 0x1000,
	MEMORY_DECOMMIT = 0x4000,
};

static void convert_hard_fault(struct import *import, struct etl_record *record)
{
	int64_t start_ns = etl_read_start_time(record);
	uint64_t offset = cursor_le64(&record->payload);
	uint64_t address = etl_read_pointer(record);
	uint64_t file_key = etl_read_pointer(record);
	uint32_t tid = cursor_le32(&record->payload);
	uint32_t bytes = cursor_le32(&record->payload);

	if (!record->payload.failed)
		trace_write(import->writer, EVENT_PAGE_FAULT, start_ns,
			    [IO_DURATION] = record->time_ns - start_ns, [IO_CPU] = record->cpu,
			    [IO_TID] = tid, [IO_STACK] = etl_stack_write_own(import, record, tid),
			    [IO_OP] = trace_write_word(import->writer, "hard"),
			    [FAULT_ADDRESS] = (int64_t)address,
			    [FAULT_FILE] = paths_write_file(import, file_key, start_ns),
			    [FAULT_OFFSET] = (int64_t)offset, [FAULT_BYTES] = bytes);
}

static void convert_soft_fault(struct import *import, struct etl_record *record)
{
	static const char *const kinds[] = { "transition", "demand_zero", "copy_on_write" };
	uint64_t address = etl_read_pointer(record);
	uint32_t tid = switches_thread_of(import, record);

	if (!record->payload.failed)
		trace_write(import->writer, EVENT_PAGE_FAULT,
			    record->time_ns, [IO_CPU] = record->cpu, [IO_TID] = tid,
			    [IO_STACK] = etl_stack_write_own(import, record, tid),
			    [IO_OP] = trace_write_word(import->writer,
						       kinds[record->opcode - OPCODE_TRANSITION]),
			    [FAULT_ADDRESS] = (int64_t)address, [FAULT_OFFSET] = NOT_APPLICABLE);
}

static void convert_allocation(struct import *import, struct etl_record *record)
{
	bool is_free = record->opcode == OPCODE_FREE;
	uint64_t address = etl_read_pointer(record);
	uint64_t bytes = etl_read_pointer(record);
	uint32_t flags = cursor_le64(&record->payload) >> 32; /* after a pid */
	uint32_t tid = switches_thread_of(import, record);
	const char *op = is_free		 ? flags & MEMORY_DECOMMIT ? "decommit" : "release"
			 : flags & MEMORY_COMMIT ? "commit"
						 : "reserve";

	if (!record->payload.failed)
		trace_write(import->writer, EVENT_ALLOCATION,
			    record->time_ns, [IO_CPU] = record->cpu, [IO_TID] = tid,
			    [IO_STACK] = etl_stack_write_own(import, record, tid),
			    [IO_OP] = trace_write_word(import->writer, op),
			    [ALLOCATION_CALL] = trace_write_word(
				    import->writer, is_free ? "VirtualFree" : "VirtualAlloc"),
			    [ALLOCATION_ADDRESS] = (int64_t)address,
			    [ALLOCATION_BYTES] = (int64_t)bytes);
}

static const struct hook hooks[] = {
	{ GROUP_MEMORY, OPCODE_HARD_FAULT, OPCODE_HARD_FAULT, NULL, convert_hard_fault,
	  "HARD_FAULTS", "HardFault" },
	{ GROUP_MEMORY, OPCODE_TRANSITION, OPCODE_COPY_ON_WRITE, NULL, convert_soft_fault,
	  "ALL_FAULTS" },
	{ GROUP_MEMORY, OPCODE_ALLOCATE, OPCODE_ALLOCATE, NULL, convert_allocation, "VIRT_ALLOC",
	  "VirtualAlloc" },
	{ GROUP_MEMORY, OPCODE_FREE, OPCODE_FREE, NULL, convert_allocation, "VIRT_ALLOC",
	  "VirtualFree" },
	END_OF_HOOKS,
};

const struct area memory_area = { hooks };
