/* io MODE [FILE | COUNT]: faults, direct I/O, sockets and memory, in known amounts. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "expect.h"

#define PAGE 4096L
#define MB (1L << 20)
#define KEEP __attribute__((noinline))

static char buffer[MB] __attribute__((aligned(PAGE)));

static char *map(size_t size, int protection, int flags, int file)
{
	return (char *)MUST(mmap(NULL, size, protection, flags, file, 0));
}

static KEEP void touch(volatile char *memory, long size, int is_writing)
{
	for (long at = 0; at < size; at += PAGE)
		if (is_writing)
			memory[at] = 1;
		else
			(void)memory[at];
}

static int evict(const char *name)
{
	int file = (int)MUST(open(name, O_RDONLY));

	MUST(fsync(file));
	MUST(-posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
	return file;
}

/* Prints the address, and its hard faults in all. It leaves no code to be paged in after that. */
static void read_cold(const char *name)
{
	int file = evict(name);
	long size = lseek(file, 0, SEEK_END);
	char *mapped = map(size, PROT_READ, MAP_PRIVATE, file);
	struct rusage usage;

	MUST(madvise(mapped, size, MADV_RANDOM));
	touch(mapped, size, 0);
	dprintf(1, "%ld", (long)mapped);
	getrusage(RUSAGE_SELF, &usage);
	dprintf(1, " %ld\n", usage.ru_majflt);
	syscall(SYS_exit_group, 0);
}

/* The buffer is a mapping of another file, whose name must not be taken for the target's. */
static void write_direct(const char *name)
{
	int decoy = (int)MUST(open("decoy", O_RDWR | O_CREAT, 0600));
	int file = (int)MUST(open(name, O_WRONLY | O_CREAT | O_DIRECT, 0600));
	aio_context_t context = 0;
	struct io_event done;

	MUST(write(decoy, buffer, MB));
	char *mapped = map(MB, PROT_READ, MAP_SHARED, decoy);
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PWRITE,
				.aio_fildes = file,
				.aio_buf = (unsigned long)mapped,
				.aio_nbytes = MB };

	MUST(pwrite(file, mapped, MB, 0));
	MUST(syscall(SYS_io_setup, 1, &context));
	MUST(syscall(SYS_io_submit, context, 1, (struct iocb *[]){ &request }));
	MUST(syscall(SYS_io_getevents, context, 1, 1, &done, NULL));
	MUST(unlink("decoy"));
}

static void dirty_through_mapping(const char *name)
{
	int file = (int)MUST(open(name, O_RDWR | O_CREAT, 0600));

	MUST(ftruncate(file, MB));
	touch(map(MB, PROT_READ | PROT_WRITE, MAP_SHARED, file), MB, 1);
}

static void append(const char *name)
{
	MUST(write((int)MUST(open(name, O_WRONLY | O_APPEND)), buffer, MB));
}

/* `reclaim` is the memory.reclaim of its cgroup. */
static void swap_out_and_in(const char *reclaim)
{
	char *memory = map(MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	touch(memory, MB, 1);
	MUST(madvise(memory, MB, MADV_PAGEOUT));
	/* The pages stay in memory until they have been written, and something wants the room. */
	usleep(300000);
	dprintf((int)MUST(open(reclaim, O_WRONLY)), "64M");
	touch(memory, MB, 0);
}

static int bound_socket(int type, struct sockaddr_in6 *address)
{
	int family = address->sin6_family;
	int end = (int)MUST(socket(family, type, 0));
	socklen_t size = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(*address);

	MUST(bind(end, (void *)address, size));
	MUST(getsockname(end, (void *)address, &size));
	return end;
}

/* Prints the server's TCP port and its UDP port. */
static KEEP void talk(const char *name)
{
	struct sockaddr_in6 stream = { 0 };
	struct sockaddr_in6 datagrams = { AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct iovec part = { buffer, 30 };
	struct msghdr message = { &datagrams, sizeof(datagrams), &part, 1 };
	struct mmsghdr batch[] = { { message }, { message } };

	memcpy(&stream, &(struct sockaddr_in){ AF_INET, 0, { htonl(INADDR_LOOPBACK) } },
	       sizeof(struct sockaddr_in));
	int listener = bound_socket(SOCK_STREAM, &stream);
	int client = (int)MUST(socket(AF_INET, SOCK_STREAM, 0));

	MUST(listen(listener, 1));
	MUST(connect(client, (void *)&stream, sizeof(struct sockaddr_in)));
	int server = (int)MUST(accept(listener, NULL, NULL));

	MUST(write(client, buffer, 1000));
	MUST(sendfile(client, (int)MUST(open(name, O_RDONLY)), NULL, 200));
	MUST(recv(server, buffer, 1200, MSG_PEEK | MSG_WAITALL));
	MUST(recv(server, buffer, 1200, MSG_WAITALL));
	int receiver = bound_socket(SOCK_DGRAM, &datagrams);
	int sender = (int)MUST(socket(AF_INET6, SOCK_DGRAM, 0));

	MUST(connect(sender,
		     (void *)&(struct sockaddr_in6){ AF_INET6, htons(9), 0, IN6ADDR_LOOPBACK_INIT },
		     sizeof(datagrams)));
	MUST(sendto(sender, buffer, 5, 0, (void *)&datagrams, sizeof(datagrams)));
	MUST(sendmmsg(sender, batch, 2, 0));
	for (int i = 0; i < 3; i++)
		MUST(read(receiver, buffer, 100));
	printf("%d %d\n", ntohs(stream.sin6_port), ntohs(datagrams.sin6_port));
}

/* Prints the address of what it reserves. */
static KEEP void allocate(const char *unused)
{
	char *memory = map(64 * MB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	MUST(madvise(memory, 64 * MB, MADV_NOHUGEPAGE));
	MUST(mprotect(memory, 32 * MB, PROT_READ | PROT_WRITE));
	touch(memory, 32 * MB, 1);
	MUST(madvise(memory, MB, MADV_DONTNEED));
	MUST(munmap(memory, 64 * MB));
	MUST(sbrk(3 * MB));
	dprintf(1, "%ld\n", (long)memory);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/*
 * Prints the nanoseconds of a read of a cached file, and of a call that has nothing to do with one.
 */
static void time_calls(const char *count_text)
{
	long count = strtol(count_text, NULL, 10);
	int file = (int)MUST(open("/proc/self/exe", O_RDONLY));
	long start_ns = now_ns();

	for (long i = 0; i < count; i++)
		MUST(pread(file, buffer, 1, 0));
	long middle_ns = now_ns();

	for (long i = 0; i < count; i++)
		syscall(SYS_getppid);
	printf("%ld %ld\n", (middle_ns - start_ns) / count, (now_ns() - middle_ns) / count);
}

static void only_evict(const char *name)
{
	evict(name);
}

static const struct {
	const char *name;
	void (*run)(const char *argument);
} modes[] = {
	{ "cold", read_cold },	    { "evict", only_evict },
	{ "direct", write_direct }, { "mapped", dirty_through_mapping },
	{ "append", append },	    { "swap", swap_out_and_in },
	{ "talk", talk },	    { "allocate", allocate },
	{ "time", time_calls },
};

int main(int count, char **arguments)
{
	for (size_t i = 0; count > 1 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(modes[i].name, arguments[1]) == 0) {
			modes[i].run(arguments[2]);
			return 0;
		}
	}
	errx(2, "no such mode");
}
