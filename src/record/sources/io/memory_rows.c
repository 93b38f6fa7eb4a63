/* A call's changes to the memory that is in no file. */
#include <sys/syscall.h>

#include "record/sources/io/call_rows.h"

static const char *const op_words[OP_COUNT] = {
	[OP_RESERVE] = "reserve",
	[OP_COMMIT] = "commit",
	[OP_DECOMMIT] = "decommit",
	[OP_RELEASE] = "release",
};

static uint64_t whole_pages(uint64_t bytes)
{
	return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static void write_row(const struct finished_call *call, enum call_op op, uint64_t address,
		      uint64_t bytes)
{
	if (bytes)
		trace_write(call->writer, EVENT_ALLOCATION,
			    CALL_ROW(call, trace_write_word(call->writer, op_words[op])),
			    [ALLOCATION_CALL] = call->name, [ALLOCATION_ADDRESS] = (int64_t)address,
			    [ALLOCATION_BYTES] = (int64_t)bytes);
}

static void write_move_of_end(const struct finished_call *call, uint64_t old_end, uint64_t new_end)
{
	if (new_end > old_end)
		write_row(call, OP_COMMIT, old_end, new_end - old_end);
	else
		write_row(call, OP_RELEASE, new_end, old_end - new_end);
}

void call_write_memory_rows(const struct finished_call *call)
{
	const struct call *made = &call->event->call;
	uint64_t address = call->detail->memory.address;
	uint64_t result = (uint64_t)made->result;
	uint64_t size = whole_pages((uint64_t)call->detail->size);
	uint64_t new_size = whole_pages(call->detail->memory.new_size);

	if (call->error)
		return;
	if (made->number == SYS_brk) {
		write_move_of_end(call, whole_pages(address), whole_pages(result));
	} else if (made->op != OP_RESIZE) {
		write_row(call, made->op, made->number == SYS_mmap ? result : address, size);
	} else if (result == address) {
		write_move_of_end(call, address + size, address + new_size);
	} else {
		write_row(call, OP_RELEASE, address, size);
		write_row(call, OP_COMMIT, result, new_size);
	}
}
