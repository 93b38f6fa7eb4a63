#include "record/programs.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/invoker.h"
#include "base/packet.h"
#include "base/threads.h"
#include "provider/sessions/protocol.h"

#define LONGEST_DRAIN_NS (100 * NS_PER_MS)

enum {
	MOST_PROGRAMS = 4096,
	RETRY_AFTER_US = 10000,
};

struct programs {
	const struct scope *scope;
	const struct probes *probes;
	program_mark_handler *on_mark;
	void *context;
	int listener;
	int beacon;
	int epoll;
	unsigned watch;
	/* It only lets programs in, so that one's first call need not wait for a round to end. */
	GThread *doorman;
	GMutex lock;
	GHashTable *pids; /* by socket */
};

static bool is_listed(const uint32_t *pids, size_t count, uint32_t pid)
{
	while (count && pids[count - 1] != pid)
		count--;
	return count;
}

/* Every process is in a whole-system session, and so none of them is what it was started for. */
static bool is_welcome(const struct programs *programs, struct ucred peer)
{
	const struct scope *scope = programs->scope;
	uid_t invoker;
	gid_t group;

	if (!peer.pid) /* outside our PID namespace */
		return false;
	if (peer.uid == 0 || peer.uid == geteuid() ||
	    (invoker_find(&invoker, &group) && peer.uid == invoker))
		return true;
	if (scope->cgroup) {
		g_autoptr(GArray) members = scope_list_processes(scope);

		return is_listed((const uint32_t *)members->data, members->len, peer.pid);
	}
	return scope->pid_count && (probes_follow_process(programs->probes, peer.pid) ||
				    is_listed(scope->pids, scope->pid_count, peer.pid));
}

/* Takes `socket`. */
static void greet(struct programs *programs, int socket)
{
	AUTO_FD client = socket;
	g_autoptr(GByteArray) hello =
		g_byte_array_append(g_byte_array_new(), &(uint8_t){ PROGRAM_PROTOCOL }, 1);
	struct epoll_event readable = { EPOLLIN, .data.fd = client };
	struct ucred peer;
	socklen_t size = sizeof(peer);
	int gate;

	probes_gate(programs->probes, &gate);
	if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
	    !is_welcome(programs, peer))
		return;
	g_mutex_lock(&programs->lock);
	if (g_hash_table_size(programs->pids) < MOST_PROGRAMS &&
	    epoll_ctl(programs->epoll, EPOLL_CTL_ADD, client, &readable) == 0) {
		packet_send(client, hello, &gate, 1);
		g_hash_table_insert(programs->pids, GINT_TO_POINTER(take_fd(client)),
				    GINT_TO_POINTER(peer.pid));
	}
	g_mutex_unlock(&programs->lock);
}

static void *keep_door(void *context)
{
	struct programs *programs = context;

	for (;;) {
		int client = accept4(programs->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (client >= 0)
			greet(programs, client);
		else if (errno == EINVAL) /* it was shut down */
			return NULL;
		else
			g_usleep(RETRY_AFTER_US);
	}
}

/* Forgets the program too, if `has_left`. */
static uint32_t pid_of(struct programs *programs, int socket, bool has_left)
{
	g_mutex_lock(&programs->lock);
	uint32_t pid =
		GPOINTER_TO_UINT(g_hash_table_lookup(programs->pids, GINT_TO_POINTER(socket)));

	if (has_left)
		g_hash_table_remove(programs->pids, GINT_TO_POINTER(socket));
	g_mutex_unlock(&programs->lock);
	return pid;
}

static void receive_mark(struct programs *programs, int socket)
{
	struct program_mark mark = { 0 };
	ssize_t size =
		recv(socket, &mark, offsetof(struct program_mark, text) + PROGRAM_LONGEST_MARK, 0);
	int gate;

	/* One that left with answers unread resets the socket, but its marks are still there. */
	if (size < 0 && (errno == EAGAIN || errno == ECONNRESET))
		return;
	uint32_t pid = pid_of(programs, socket, size <= 0);

	if (!*mark.text)
		return;
	bool takes_stack = probes_gate(programs->probes, &gate)->takes_mark_stacks;
	g_autofree char *thread = g_strdup_printf("/proc/%u/task/%u", pid, mark.tid);

	programs->on_mark(programs->context, mark.time_ns,
			  takes_stack && access(thread, F_OK) == 0 ? mark.tid : 0, mark.text);
	if (takes_stack)
		send(socket, "", 1, MSG_NOSIGNAL);
}

void programs_drain(struct programs *programs)
{
	struct epoll_event ready;

	for (int64_t end_ns = clock_now_ns() + LONGEST_DRAIN_NS;
	     clock_now_ns() < end_ns && epoll_wait(programs->epoll, &ready, 1, 0) == 1;)
		receive_mark(programs, ready.data.fd);
}

static gboolean on_readable(int fd, GIOCondition condition, void *programs)
{
	programs_drain(programs);
	return G_SOURCE_CONTINUE;
}

/* Two recorders cannot hold one slot's beacon, so whichever has that takes the other socket too. */
static int listen_on_free_slot(int *beacon)
{
	for (unsigned slot = 0; slot < PROGRAM_SLOTS; slot++) {
		AUTO_FD probed = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
		AUTO_FD listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
		struct sockaddr_un address;
		socklen_t size = program_address(slot, &address);

		if (bind(probed, (const struct sockaddr *)&address, size) == 0 &&
		    bind(listener, (const struct sockaddr *)&address, size) == 0 &&
		    listen(listener, SOMAXCONN) == 0) {
			shutdown(probed, SHUT_RD); /* nothing is to pile up in it */
			*beacon = take_fd(probed);
			return take_fd(listener);
		}
	}
	return -1;
}

static void close_socket(void *socket)
{
	close(GPOINTER_TO_INT(socket));
}

struct programs *programs_listen(const struct scope *scope, const struct probes *probes,
				 program_mark_handler *on_mark, void *context)
{
	int beacon;
	int listener = listen_on_free_slot(&beacon);

	if (listener < 0)
		return NULL;
	struct programs *programs = g_new(struct programs, 1);

	*programs =
		(struct programs){ scope,
				   probes,
				   on_mark,
				   context,
				   listener,
				   beacon,
				   epoll_create1(EPOLL_CLOEXEC),
				   .pids = g_hash_table_new_full(NULL, NULL, close_socket, NULL) };
	programs->watch = g_unix_fd_add(programs->epoll, G_IO_IN, on_readable, programs);
	g_mutex_init(&programs->lock);
	programs->doorman = thread_start(keep_door, programs);
	return programs;
}

void programs_free(struct programs *programs)
{
	shutdown(programs->listener, SHUT_RDWR);
	g_thread_join(programs->doorman);
	g_source_remove(programs->watch);
	g_hash_table_unref(programs->pids);
	g_mutex_clear(&programs->lock);
	close(programs->epoll);
	close(programs->listener);
	close(programs->beacon);
	g_free(programs);
}

bool programs_are_connected(struct programs *programs)
{
	g_mutex_lock(&programs->lock);
	bool has_any = g_hash_table_size(programs->pids);

	g_mutex_unlock(&programs->lock);
	return has_any;
}
