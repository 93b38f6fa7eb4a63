/* Uses files in every way that there is, and says what it did. The folder must be empty. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "expect.h"

#define MB (1L << 20)

static char buffer[MB] __attribute__((aligned(4096)));
static struct iovec halves[] = { { buffer, MB / 2 }, { buffer + MB / 2, MB / 2 } };
static struct io_uring ring;

static int create(const char *name, int flags)
{
	expect("open", "openat", name, -1, 0);
	return (int)MUST(open(name, O_RDWR | O_CREAT | flags, 0600));
}

static void plain_and_vectored(int a)
{
	expect("write", "write", "a", 0, MUST(write(a, buffer, MB)));
	expect("write", "writev", "a", MB, MUST(writev(a, halves, 2)));
	expect("write", "pwrite64", "a", 5, MUST(pwrite(a, buffer, 7, 5)));
	expect("write", "pwritev", "a", 3 * MB, MUST(pwritev(a, halves, 2, 3 * MB)));
	expect("write", "pwritev2", "a", 2 * MB, MUST(pwritev2(a, halves, 2, -1, 0)));
	expect("read", "read", "a", 3 * MB, MUST(read(a, buffer, 100)));
	expect("read", "readv", "a", 3 * MB + 100, MUST(readv(a, halves, 2)));
	expect("read", "read", "a", 4 * MB, MUST(read(a, buffer, 100)));
	expect("read", "pread64", "a", 9, MUST(pread(a, buffer, MB, 9)));
	expect("read", "preadv", "a", 11, MUST(preadv(a, halves, 2, 11)));
	expect("read", "preadv2", "a", 13, MUST(preadv2(a, halves, 2, 13, 0)));
	int appender = create("a", O_APPEND);

	expect("write", "write", "a", 4 * MB, MUST(write(dup(appender), buffer, 3)));
	expect("write", "pwrite64", "a", 4 * MB + 3, MUST(pwrite(appender, buffer, 3, 0)));
	expect("write", "pwritev2", "a", 4 * MB + 6, MUST(pwritev2(a, halves, 1, 0, RWF_APPEND)));
}

static void copies(int a, int b, const int *pipe_ends)
{
	off_t from = 4096;
	off_t to = 2 * MB;

	expect("read", "sendfile", "a", 4096, MB);
	expect("write", "sendfile", "b", 0, MUST(sendfile(b, a, &from, MB)));
	expect("read", "copy_file_range", "a", 4096 + MB, MB);
	expect("write", "copy_file_range", "b", 2 * MB,
	       MUST(copy_file_range(a, &from, b, &to, MB, 0)));
	from = 0;
	expect("read", "splice", "a", 0, MUST(splice(a, &from, pipe_ends[1], NULL, MB, 0)));
	expect("write", "splice", "b", MB, MUST(splice(pipe_ends[0], NULL, b, NULL, MB, 0)));
	MUST(write(pipe_ends[1], buffer, 1) + read(pipe_ends[0], buffer, 1));
}

static void flushes(int b)
{
	char *mapped = mmap(NULL, MB, PROT_READ | PROT_WRITE, MAP_SHARED, b, MB);

	expect("map", "mmap", "b", MB, 0);
	mapped[8192] = 1;
	expect("flush", "msync", "b", MB + 8192, MUST(msync(mapped + 8192, 4096, MS_SYNC)));
	expect("flush", "sync_file_range", "b", 4096,
	       MUST(sync_file_range(b, 4096, 4096, SYNC_FILE_RANGE_WRITE)));
	expect("flush", "fdatasync", "b", -1, MUST(fdatasync(b)));
	expect("flush", "fsync", "b", -1, MUST(fsync(b)));
	expect("truncate", "ftruncate", "b", 3 * MB, MUST(ftruncate(b, 3 * MB)));
	expect("lock", "flock", "b", -1, MUST(flock(b, LOCK_EX)));
	expect("close", "close", "b", -1, MUST(close(b)));
}

static void names(void)
{
	struct open_how how = { O_RDWR | O_CREAT, 0600 };
	struct statx facts;

	expect("create", "mkdir", "d", -1, MUST(mkdir("d", 0700)));
	expect("open", "openat", "d", -1, 0);
	int folder = (int)MUST(open("./d/", O_RDONLY));

	expect("open", "openat2", "d/c", -1, 0);
	int c = (int)MUST(syscall(SYS_openat2, folder, "c", &how, sizeof(how)));

	expect("open", "openat", "missing", -1, openat(folder, "../missing", O_RDONLY) + 1);
	expect("readdir", "getdents64", "d", -1, MUST(syscall(SYS_getdents64, folder, buffer, MB)));
	expect("stat", "statx", "d/c", -1, MUST(statx(folder, "c", 0, STATX_SIZE, &facts)));
	expect("stat", "statx", "d/c", -1, MUST(statx(c, "", AT_EMPTY_PATH, STATX_SIZE, &facts)));
	expect("truncate", "truncate", "d/c", 77, MUST(truncate("d//c", 77)));
	expect("write", "write", "d/c", 0, MUST(write(c, buffer, 1)));
	expect("rename", "rename", "d", -1, MUST(rename("d", "e")));
	expect("write", "write", "e/c", 1, MUST(write(c, buffer, 1)));
	expect("delete", "unlinkat", "e/c", -1, MUST(unlinkat(folder, "c", 0)));
	expect("write", "write", "e/c", 2, MUST(write(c, buffer, 1)));
}

static struct io_uring_sqe *next(void)
{
	return io_uring_get_sqe(&ring);
}

static int finish(void)
{
	struct io_uring_cqe *completion;

	MUST(io_uring_submit(&ring));
	MUST(io_uring_wait_cqe(&ring, &completion));
	int result = (int)MUST(completion->res);

	io_uring_cqe_seen(&ring, completion);
	return result;
}

static void requests(int a, const int *pipe_ends)
{
	struct statx facts;

	MUST(io_uring_queue_init(8, &ring, 0));
	io_uring_prep_openat(next(), AT_FDCWD, "ring", O_RDWR | O_CREAT | O_DIRECT, 0600);
	int file = finish();

	expect("open", "io_uring:openat", "ring", -1, 0);
	io_uring_prep_write(next(), file, buffer, MB, 4096);
	expect("write", "io_uring:write", "ring", 4096, finish());
	io_uring_prep_readv(next(), a, halves, 2, 17);
	expect("read", "io_uring:readv", "a", 17, finish());
	MUST(io_uring_register_files(&ring, &file, 1));
	struct io_uring_sqe *registered = next();

	io_uring_prep_read(registered, 0, buffer, MB, -1);
	registered->flags |= IOSQE_FIXED_FILE;
	expect("read", "io_uring:read", "ring", 0, finish());
	io_uring_prep_splice(next(), a, 8192, pipe_ends[1], -1, 4096, 0);
	expect("read", "io_uring:splice", "a", 8192, finish());
	io_uring_prep_read(next(), pipe_ends[0], buffer, 4096, -1);
	finish();
	io_uring_prep_write(next(), create("log", O_APPEND), buffer, 9, 500);
	expect("write", "io_uring:write", "log", 0, finish());
	struct io_uring_sqe *silent = next();

	io_uring_prep_write(silent, a, buffer, 11, 13);
	silent->flags |= IOSQE_CQE_SKIP_SUCCESS | IOSQE_IO_LINK;
	expect("write", "io_uring:write", "a", 13, 11);
	io_uring_prep_fsync(next(), file, 0);
	expect("flush", "io_uring:fsync", "ring", -1, finish());
	io_uring_prep_close(next(), file);
	expect("close", "io_uring:close", "ring", -1, finish());
	io_uring_prep_statx(next(), AT_FDCWD, "ring", 0, STATX_SIZE, &facts);
	expect("stat", "io_uring:statx", "ring", -1, finish());
	io_uring_prep_renameat(next(), AT_FDCWD, "ring", AT_FDCWD, "rung", 0);
	expect("rename", "io_uring:renameat", "ring", -1, finish());
	io_uring_prep_unlinkat(next(), AT_FDCWD, "rung", 0);
	expect("delete", "io_uring:unlinkat", "rung", -1, finish());
}

int main(void)
{
	int pipe_ends[2];
	int a = create("a", 0);
	int b = create("b", 0);

	MUST(pipe(pipe_ends));
	MUST(fcntl(pipe_ends[0], F_SETPIPE_SZ, MB));
	plain_and_vectored(a);
	copies(a, b, pipe_ends);
	flushes(b);
	names();
	requests(a, pipe_ends);
}
