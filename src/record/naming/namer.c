#include "record/naming/namer.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/encode.h"
#include "base/packet.h"
#include "base/units.h"
#include "record/naming/protocol.h"
#include "record/processes/procfs.h"
#include "symbols/symbol.h"

#define BATCH_EVERY_NS (400 * NS_PER_MS)
#define CLOSE_AFTER_NS (60 * NS_PER_S)
#define ANSWER_WITHIN_NS (30 * NS_PER_S)
#define CATCH_UP_WITHIN_NS (300 * NS_PER_MS)
#define FINISH_LINES_WITHIN_NS (700 * NS_PER_MS)
#define FINISH_NAMES_WITHIN_NS (3 * NS_PER_S)

enum {
	STRIKES_FOR_NAMES_ONLY = 1,
	STRIKES_TO_GIVE_UP = 2
};

struct unnamed_frame {
	uint64_t address;
	uint32_t id;
};

/* A module's frames that wait for names, and what the worker needs to open it. */
struct job {
	uint32_t module;
	char *path;
	int fd; /* our own, since the module's may be closed first */
	uint64_t stamp;
	int root;
	GArray *unnamed;
	int64_t requested_ns;
	bool is_open; /* in the worker */
	bool is_queued;
	unsigned strikes;
};

struct namer {
	struct trace_writer *writer;
	GHashTable *jobs; /* by module id */
	GQueue queue;	  /* the worker is on its head, if `sent_ns` is set */
	int64_t sent_ns;
	size_t sent_count;
	int64_t batch_ns;
	bool is_hurried;

	pid_t worker;
	int socket;
	unsigned watch;
};

static void send_next(struct namer *namer);

static void free_job(void *pointer)
{
	struct job *job = pointer;

	fd_close(&job->fd);
	fd_close(&job->root);
	g_array_unref(job->unnamed);
	g_free(job->path);
	g_free(job);
}

struct namer *namer_new(struct trace_writer *writer)
{
	struct namer *namer = g_new0(struct namer, 1);

	namer->writer = writer;
	namer->jobs = g_hash_table_new_full(NULL, NULL, NULL, free_job);
	namer->socket = -1;
	return namer;
}

static void mark_closed(void *id, void *job, void *unused)
{
	((struct job *)job)->is_open = false;
}

static void stop_worker(struct namer *namer)
{
	g_clear_handle_id(&namer->watch, g_source_remove);
	fd_close(&namer->socket);
	if (namer->worker) {
		kill(namer->worker, SIGKILL);
		waitpid(namer->worker, NULL, 0);
	}
	namer->worker = 0;
	namer->sent_ns = 0;
	g_hash_table_foreach(namer->jobs, mark_closed, NULL);
}

void namer_free(struct namer *namer)
{
	stop_worker(namer);
	g_queue_clear(&namer->queue);
	g_hash_table_unref(namer->jobs);
	g_free(namer);
}

static void blame_current_job(struct namer *namer)
{
	struct job *job = g_queue_pop_head(&namer->queue);

	stop_worker(namer);
	if (!job)
		return;
	g_queue_push_tail(&namer->queue, job); /* so that it holds no other up */
	if (++job->strikes >= STRIKES_TO_GIVE_UP)
		g_array_set_size(job->unnamed, 0);
}

/* The worker has read hostile files, so its words are no more trusted than they are. */
static bool write_symbol(struct trace_writer *writer, struct cursor *in, uint32_t frame)
{
	bool is_made_up = cursor_uleb(in);
	uint64_t level_count = cursor_uleb(in);

	for (unsigned depth = 0; depth < MIN(level_count, SYMBOL_MAX_LEVELS); depth++) {
		uint32_t function = trace_write_string(writer, cursor_string(in));
		uint32_t source = trace_write_string(writer, cursor_string(in));

		trace_write(
			writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame, [SYMBOL_DEPTH] = depth,
			[SYMBOL_FUNCTION] = function, [SYMBOL_IS_MADE_UP] = is_made_up && !depth,
			[SYMBOL_SOURCE] = source, [SYMBOL_LINE] = (uint32_t)cursor_uleb(in));
	}
	return !in->failed;
}

static bool take_reply(struct namer *namer)
{
	g_autoptr(GBytes) reply = packet_receive(namer->socket, NULL);
	struct job *job = g_queue_peek_head(&namer->queue);
	size_t count = 0;

	if (!reply || !namer->sent_ns)
		return false;
	struct cursor in = cursor_over_bytes(reply);
	const char *hash = cursor_string(&in);

	if (*hash)
		trace_write(namer->writer, EVENT_MODULE_CONTENT, [CONTENT_MODULE] = job->module,
			    [CONTENT_HASH] = trace_write_string(namer->writer, hash));
	while (count < namer->sent_count && cursor_left(&in) &&
	       write_symbol(namer->writer, &in,
			    g_array_index(job->unnamed, struct unnamed_frame, count).id))
		count++;
	g_array_remove_range(job->unnamed, 0, count);
	if (namer->sent_count && !count)
		return false;
	namer->sent_ns = 0;
	g_queue_pop_head(&namer->queue);
	/* What came in meanwhile waits for the next batch; what did not fit does not. */
	job->is_queued = count < namer->sent_count || count == MOST_ADDRESSES_PER_REQUEST;
	if (job->is_queued)
		g_queue_push_tail(&namer->queue, job);
	return true;
}

static gboolean on_reply(int fd, GIOCondition condition, void *context)
{
	struct namer *namer = context;

	if (!take_reply(namer))
		blame_current_job(namer);
	send_next(namer);
	return G_SOURCE_CONTINUE;
}

/* By exec, so that the worker has none of our memory, with other processes' stacks in it. */
static void start_worker(struct namer *namer)
{
	char *arguments[] = { "xlens", WORKER_COMMAND, NULL };
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (!g_getenv("XLENS_DEBUG"))
		posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID); /* out of Ctrl-C's reach */
	/* The path gives it our name in a trace; the link works even after an upgrade. */
	if (posix_spawn(&namer->worker, program ?: "", &files, &attributes, arguments, environ) &&
	    posix_spawn(&namer->worker, "/proc/self/exe", &files, &attributes, arguments, environ))
		namer->worker = 0;
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	close(ends[1]);
	namer->socket = ends[0];
	g_unix_set_fd_nonblocking(namer->socket, true, NULL);
	namer->watch = g_unix_fd_add(namer->socket, G_IO_IN | G_IO_HUP, on_reply, namer);
}

static bool send_request(struct namer *namer, struct job *job)
{
	g_autoptr(GByteArray) request = g_byte_array_new();
	bool wants_names_only = namer->is_hurried || job->strikes >= STRIKES_FOR_NAMES_ONLY;
	unsigned flags = job->fd < 0 ? REQUEST_CLOSE : job->is_open ? 0 : REQUEST_OPEN;
	int fds[] = { job->fd, job->root };

	encode_uleb(request, job->module);
	encode_uleb(request, flags | (wants_names_only ? REQUEST_NAMES_ONLY : 0));
	if (flags == REQUEST_OPEN) {
		encode_uleb(request, job->stamp);
		encode_string(request, job->path);
	}
	namer->sent_count = MIN(job->unnamed->len, MOST_ADDRESSES_PER_REQUEST);
	for (size_t i = 0; i < namer->sent_count; i++)
		encode_uleb(request, g_array_index(job->unnamed, struct unnamed_frame, i).address);
	if (namer->socket < 0)
		start_worker(namer);
	if (!packet_send(namer->socket, request, fds,
			 flags == REQUEST_OPEN ? 1 + (job->root >= 0) : 0))
		return false;
	job->is_open = flags != REQUEST_CLOSE;
	namer->sent_ns = clock_now_ns();
	return true;
}

static void send_next(struct namer *namer)
{
	for (struct job *job; !namer->sent_ns && (job = g_queue_peek_head(&namer->queue));) {
		if (!job->unnamed->len && !(job->is_open && job->fd < 0)) {
			job->is_queued = false;
			g_queue_pop_head(&namer->queue);
		} else if (!send_request(namer, job)) {
			blame_current_job(namer);
		}
	}
}

static void enqueue(struct namer *namer, struct job *job)
{
	if (!job->is_queued)
		g_queue_push_tail(&namer->queue, job);
	job->is_queued = true;
}

void namer_request(struct namer *namer, const struct module *module, uint32_t tid, uint32_t frame,
		   uint64_t address)
{
	struct job *job = g_hash_table_lookup(namer->jobs, GUINT_TO_POINTER(module->id));
	struct unnamed_frame unnamed = { address, frame };

	if (!job) {
		job = g_new(struct job, 1);
		*job = (struct job){ module->id, g_strdup(module->path), .fd = -1, .root = -1 };
		job->unnamed = g_array_new(false, false, sizeof(unnamed));
		g_hash_table_insert(namer->jobs, GUINT_TO_POINTER(module->id), job);
	}
	if (job->strikes >= STRIKES_TO_GIVE_UP)
		return;
	g_array_append_val(job->unnamed, unnamed);
	job->requested_ns = namer->batch_ns;
	/*
	 * A module's first frame goes at once, so that its symbols are read before it can change.
	 */
	if (job->fd < 0 || job->stamp != elf_file_stamp(module->file)) {
		fd_close(&job->fd);
		fd_close(&job->root);
		job->fd = fcntl(elf_file_fd(module->file), F_DUPFD_CLOEXEC, 0);
		job->stamp = elf_file_stamp(module->file);
		job->root = procfs_open_root(tid);
		job->is_open = false;
		enqueue(namer, job);
	}
}

/* True for one that the worker has closed, and that is of no more use. */
static gboolean enqueue_if_due(void *id, void *value, void *context)
{
	struct namer *namer = context;
	struct job *job = value;

	if (job->unnamed->len) {
		enqueue(namer, job);
	} else if (job->fd >= 0 && namer->batch_ns - job->requested_ns > CLOSE_AFTER_NS) {
		fd_close(&job->fd);
		fd_close(&job->root);
		enqueue(namer, job);
	}
	return job->fd < 0 && !job->is_queued && !job->is_open && !job->strikes;
}

void namer_dispatch(struct namer *namer)
{
	int64_t now_ns = clock_now_ns();

	if (namer->sent_ns && now_ns - namer->sent_ns > ANSWER_WITHIN_NS)
		blame_current_job(namer);
	if (now_ns - namer->batch_ns >= BATCH_EVERY_NS) {
		namer->batch_ns = now_ns;
		g_hash_table_foreach_remove(namer->jobs, enqueue_if_due, namer);
	}
	send_next(namer);
}

static bool finish_within(struct namer *namer, int64_t allowed_ns)
{
	for (int64_t deadline_ns = clock_now_ns() + allowed_ns;;) {
		if (!namer->sent_ns)
			g_hash_table_foreach_remove(namer->jobs, enqueue_if_due, namer);
		send_next(namer);
		struct pollfd reply = { .fd = namer->socket, .events = POLLIN };
		int64_t left_ns = deadline_ns - clock_now_ns();

		if (!namer->sent_ns)
			return true;
		if (left_ns <= 0 || poll(&reply, 1, (int)(left_ns / NS_PER_MS)) <= 0)
			return false;
		if (!take_reply(namer))
			blame_current_job(namer);
	}
}

void namer_finish(struct namer *namer)
{
	if (finish_within(namer, FINISH_LINES_WITHIN_NS))
		return;
	blame_current_job(namer);
	namer->is_hurried = true;
	finish_within(namer, FINISH_NAMES_WITHIN_NS);
}

void namer_catch_up(struct namer *namer)
{
	finish_within(namer, CATCH_UP_WITHIN_NS);
}

static void hold_job(void *id, void *value, void *holdings)
{
	const struct job *job = value;

	hold(holdings, FIELD_MODULE, job->module);
	for (unsigned i = 0; i < job->unnamed->len; i++)
		hold(holdings, FIELD_FRAME,
		     g_array_index(job->unnamed, struct unnamed_frame, i).id);
}

void namer_hold(const struct namer *namer, struct holdings *holdings)
{
	g_hash_table_foreach(namer->jobs, hold_job, holdings);
}
