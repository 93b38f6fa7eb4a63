/* waits CASE: threads and processes that wait in known ways, for known times. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static int requests[2];
static int replies[2];

static int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static KEPT void spinner(long ms)
{
	SPIN(ms);
}

static void name_thread(const char *name)
{
	prctl(PR_SET_NAME, name);
}

static void pin_to(int index)
{
	cpu_set_t allowed;
	cpu_set_t one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	index %= CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; !CPU_COUNT(&one); cpu++)
		if (CPU_ISSET(cpu, &allowed) && !index--)
			CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

static void send_byte(int fd)
{
	if (write(fd, "x", 1) != 1)
		exit(1);
}

static int receive_byte(int fd)
{
	char byte;

	return (int)read(fd, &byte, 1);
}

static pthread_t start(void *(*function)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, function, NULL);
	return thread;
}

static KEPT void write_back(void)
{
	usleep(200000);
	STAY();
}

static void *io_thread(void *unused)
{
	name_thread("io");
	receive_byte(requests[0]);
	write_back();
	send_byte(replies[1]);
	return NULL;
}

static KEPT void commit(int ready)
{
	pthread_mutex_lock(&table_lock);
	send_byte(ready);
	send_byte(requests[1]);
	receive_byte(replies[0]);
	pthread_mutex_unlock(&table_lock);
	STAY();
}

static int table_is_locked[2];

static void *db_thread(void *unused)
{
	name_thread("db");
	commit(table_is_locked[1]);
	return NULL;
}

static KEPT void draw_frame(void)
{
	int64_t before_ns = monotonic_ns();

	pthread_mutex_lock(&table_lock);
	printf("%lld\n", (long long)(monotonic_ns() - before_ns));
	pthread_mutex_unlock(&table_lock);
}

static void *ui_thread(void *unused)
{
	name_thread("ui");
	receive_byte(table_is_locked[0]);
	draw_frame();
	return NULL;
}

static void *idle_thread(void *unused)
{
	name_thread("idler");
	pthread_mutex_lock(&log_lock);
	for (;;)
		pthread_cond_wait(&never, &log_lock);
}

/* ui needs a lock that db holds while it waits for io. It prints how long ui waited, in ns. */
static void chain(void)
{
	if (pipe(table_is_locked) != 0)
		exit(1);
	start(idle_thread);
	start(io_thread);
	pthread_t ui = start(ui_thread);

	usleep(50000);
	pthread_join(start(db_thread), NULL);
	pthread_join(ui, NULL);
	usleep(250000);
}

static void connect_over_loopback(int *ends)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size) ||
	    connect(ends[0], (void *)&address, size))
		exit(1);
	ends[1] = accept(listener, NULL, NULL);
}

static KEPT void render_reply(void)
{
	SPIN(150);
}

/* A client waits for a server in another process, which computes. The server idles for longer. */
static void remote(void)
{
	int ends[2];

	connect_over_loopback(ends);
	if (fork() == 0) {
		name_thread("server");
		close(ends[0]);
		while (receive_byte(ends[1]) > 0) {
			render_reply();
			send_byte(ends[1]);
		}
		_exit(0);
	}
	name_thread("client");
	usleep(50000);
	send_byte(ends[0]);
	receive_byte(ends[0]);
	usleep(400000);
	close(ends[0]);
	wait(NULL);
}

static void stream(void)
{
	static char block[16384];
	int ends[2];

	connect_over_loopback(ends);
	if (fork() == 0) {
		name_thread("receiver");
		pin_to(1);
		close(ends[0]);
		while (read(ends[1], block, sizeof(block)) > 0)
			;
		_exit(0);
	}
	name_thread("sender");
	pin_to(0);
	for (int i = 0; i < 20000; i++)
		if (write(ends[0], block, sizeof(block)) < 0)
			exit(1);
	close(ends[0]);
	wait(NULL);
}

static void *hog_thread(void *unused)
{
	name_thread("hog");
	spinner(300);
	return NULL;
}

static void *sleeper_thread(void *unused)
{
	name_thread("sleeper");
	for (int i = 0; i < 200; i++)
		usleep(1000);
	return NULL;
}

/* Every timer that wakes the sleeper interrupts the hog. */
static void shared_cpu(void)
{
	pin_to(0);
	pthread_t hog = start(hog_thread);

	pthread_join(start(sleeper_thread), NULL);
	pthread_join(hog, NULL);
}

/* The victim may run only when nothing else wants to. */
static void starve(void)
{
	pin_to(0);
	pthread_t hog = start(hog_thread);

	name_thread("victim");
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
	spinner(20);
	pthread_join(hog, NULL);
}

static KEPT void lock_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	usleep(20000);
	pthread_mutex_lock(second);
	STAY();
}

static void *second_locker(void *unused)
{
	name_thread("second");
	lock_both(&log_lock, &table_lock);
	return NULL;
}

static void deadlock(void)
{
	start(second_locker);
	name_thread("first");
	lock_both(&table_lock, &log_lock);
}

static void *late_thread(void *unused)
{
	usleep(20000);
	return NULL;
}

static KEPT void on_a_pipe(void)
{
	if (fork() == 0) {
		usleep(20000);
		send_byte(requests[1]);
		usleep(20000);
		_exit(0);
	}
	receive_byte(requests[0]);
	STAY();
}

static KEPT void on_a_condition(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_nsec += 20000000;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	pthread_mutex_lock(&log_lock);
	pthread_cond_timedwait(&never, &log_lock, &deadline);
	pthread_mutex_unlock(&log_lock);
}

static KEPT void on_a_socket(void)
{
	int ends[2];

	connect_over_loopback(ends);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 0, 20000 },
		   sizeof(struct timeval));
	receive_byte(ends[0]);
	STAY();
}

/* The first thread waits some 20 ms for each reason in turn. */
static void reasons(void)
{
	usleep(20000);
	on_a_pipe();
	wait(NULL);
	on_a_condition();
	pthread_join(start(late_thread), NULL);
	on_a_socket();
	poll(&(struct pollfd){ replies[0], POLLIN }, 1, 20);
	sigtimedwait(&(sigset_t){ 0 }, NULL, &(struct timespec){ 0, 20000000 });
}

static void *worker_thread(void *unused)
{
	struct timespec used;

	name_thread("worker");
	for (int i = 0; i < 40; i++) {
		spinner(10);
		usleep(2000);
	}
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	printf("%d %lld\n", gettid(), used.tv_sec * 1000000000LL + used.tv_nsec);
	return NULL;
}

/* More threads than CPUs. Each prints its tid, and its CPU time in ns as the kernel counts it. */
static void workers(void)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		threads[i] = start(worker_thread);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}

static void on_signal(int number)
{
}

static void *holder_thread(void *unused)
{
	name_thread("holder");
	pthread_mutex_lock(&table_lock);
	send_byte(table_is_locked[1]);
	spinner(200);
	pthread_mutex_unlock(&table_lock);
	return NULL;
}

/* The first thread never touches the lock, but it signals ui, and its exit wakes the idler. */
static void signalled(void)
{
	if (pipe(table_is_locked) != 0)
		exit(1);
	signal(SIGUSR1, on_signal);
	start(idle_thread);
	start(holder_thread);
	pthread_t ui = start(ui_thread);

	usleep(150000);
	pthread_kill(ui, SIGUSR1);
	pthread_join(ui, NULL);
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "chain", chain },	  { "remote", remote },	  { "stream", stream },
	{ "shared", shared_cpu }, { "starve", starve },	  { "deadlock", deadlock },
	{ "reasons", reasons },	  { "workers", workers }, { "signalled", signalled },
};

int main(int argc, char **argv)
{
	if (argc != 2 || pipe(requests) != 0 || pipe(replies) != 0)
		return 2;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(cases[i].name, argv[1]) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
