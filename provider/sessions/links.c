#include "links.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)
#define ANSWER_WITHIN_NS (250 * NS_PER_MS)
#define ASK_AGAIN_AFTER_NS NS_PER_S

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link links[PROGRAM_SLOTS];
static pid_t owner;		/* a child must have links of its own */
static int64_t clock_offset_ns; /* of this process's time namespace */

int64_t links_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec - clock_offset_ns;
}

static int64_t read_clock_offset(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	char text[128] = "";

	if (file) {
		(void)!fread(text, 1, sizeof(text) - 1, file);
		fclose(file);
	}
	char *field = strstr(text, "boottime");

	if (!field)
		return 0;
	int64_t seconds = strtoll(field + strlen("boottime"), &field, 10);

	return seconds * NS_PER_S + strtoll(field, NULL, 10);
}

static ino_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* A program that closes every descriptor may by now have one of its own under that number. */
static bool is_ours(const struct link *link)
{
	return link->inode && inode_of(link->socket) == link->inode;
}

static void drop(struct link *link)
{
	if (is_ours(link))
		close(link->socket);
	if (link->gate)
		munmap(link->gate, sizeof(*link->gate));
	*link = (struct link){ 0 };
}

bool link_wait(struct link *link, short events)
{
	struct pollfd wanted = { link->socket, events };
	int64_t deadline_ns = links_now_ns() + (link->is_stalled ? 0 : ANSWER_WITHIN_NS);
	int count;

	do { /* the program's own signals must not prolong it */
		int64_t left_ns = deadline_ns - links_now_ns();

		count = poll(&wanted, 1, left_ns > 0 ? (int)(left_ns / NS_PER_MS) : 0);
	} while (count < 0 && errno == EINTR);
	link->is_stalled = count <= 0;
	return count > 0;
}

/* Anyone can listen under such a name, but only root or our own user is a recorder of ours. */
static bool is_trusted(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

static struct gate *receive_gate(int socket)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .space = { 0 } };
	char protocol = 0;
	struct msghdr message = { .msg_iov = &(struct iovec){ &protocol, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	void *gate = MAP_FAILED;
	int fd;

	if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 ||
	    control.header.cmsg_type != SCM_RIGHTS)
		return NULL;
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	if (protocol == PROGRAM_PROTOCOL)
		gate = mmap(NULL, sizeof(struct gate), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return gate == MAP_FAILED ? NULL : gate;
}

static void connect_slot(unsigned slot, int probe)
{
	struct sockaddr_un address;
	socklen_t size = program_address(slot, &address);

	if (connect(probe, (const struct sockaddr *)&address, size) < 0)
		return;
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (connect(fd, (const struct sockaddr *)&address, size) == 0)
		links[slot] = (struct link){ fd, .inode = inode_of(fd) };
	else if (fd >= 0)
		close(fd);
}

static void renew(unsigned slot, int probe)
{
	struct link *link = &links[slot];
	struct pollfd hangup = { link->socket };

	if (link->inode && (!is_ours(link) || poll(&hangup, 1, 0) > 0))
		drop(link);
	if (!link->inode && links_now_ns() >= link->refused_until_ns)
		connect_slot(slot, probe);
	if (!link->inode || link->gate)
		return;
	if (is_trusted(link->socket)) {
		if (!link_wait(link, POLLIN))
			return;
		link->gate = receive_gate(link->socket);
	}
	if (!link->gate) {
		drop(link);
		link->refused_until_ns = links_now_ns() + ASK_AGAIN_AFTER_NS;
	}
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void __attribute__((constructor)) prepare_for_forks(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

int links_for_each(bool (*act)(struct link *link, const void *context), const void *context)
{
	int saved_errno = errno;
	int cancel_state;
	int count = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	take_lock();
	if (owner != getpid()) {
		owner = getpid();
		clock_offset_ns = read_clock_offset();
		for (unsigned slot = 0; slot < PROGRAM_SLOTS; slot++)
			drop(&links[slot]);
	}
	int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	for (unsigned slot = 0; slot < PROGRAM_SLOTS; slot++)
		renew(slot, probe);
	if (probe >= 0)
		close(probe);
	for (unsigned slot = 0; slot < PROGRAM_SLOTS; slot++)
		count += links[slot].gate && act(&links[slot], context);
	release_lock();
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return count;
}
