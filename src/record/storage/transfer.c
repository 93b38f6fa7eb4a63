#include "record/storage/transfer.h"

#include <errno.h>
#include <fcntl.h>

#include "base/threads.h"

enum {
	BLOCK_BYTES = 256 << 10
};

struct transfer {
	int from;
	GArray *parts;
	int to;
	uint64_t offset;
	GThread *thread;
	int failure; /* an errno */
	int is_done;
};

/* No call that copies inside the kernel takes both offsets and any two file systems. */
static bool copy_part(struct transfer *transfer, struct file_part part, void *block)
{
	while (part.bytes) {
		errno = EIO; /* if the file was cut short */
		ssize_t size = pread(transfer->from, block, MIN(part.bytes, BLOCK_BYTES),
				     (off_t)part.offset);

		if (size <= 0 ||
		    (size = pwrite(transfer->to, block, size, (off_t)transfer->offset)) <= 0)
			return false;
		part.offset += size;
		part.bytes -= size;
		transfer->offset += size;
	}
	return true;
}

static void *copy_parts(void *context)
{
	struct transfer *transfer = context;
	g_autofree void *block = g_malloc(BLOCK_BYTES);

	for (unsigned i = 0; !transfer->failure && i < transfer->parts->len; i++)
		if (!copy_part(transfer, g_array_index(transfer->parts, struct file_part, i),
			       block))
			transfer->failure = errno;
	g_atomic_int_set(&transfer->is_done, true);
	return NULL;
}

struct transfer *transfer_begin(int from, GArray *parts, int to, uint64_t offset)
{
	struct transfer *transfer = g_new(struct transfer, 1);

	*transfer = (struct transfer){ fcntl(from, F_DUPFD_CLOEXEC, 0), parts, to, offset };
	transfer->thread = thread_start(copy_parts, transfer);
	return transfer;
}

bool transfer_is_done(const struct transfer *transfer)
{
	return g_atomic_int_get(&transfer->is_done);
}

struct error *transfer_end(struct transfer *transfer)
{
	g_thread_join(transfer->thread);
	int failure = transfer->failure;

	fd_close(&transfer->from);
	g_array_unref(transfer->parts);
	g_free(transfer);
	errno = failure;
	return failure ? error_from_errno("cannot write the trace") : NULL;
}

uint64_t file_parts_bytes(const GArray *parts)
{
	uint64_t bytes = 0;

	for (unsigned i = 0; i < parts->len; i++)
		bytes += g_array_index(parts, struct file_part, i).bytes;
	return bytes;
}
