#include "knock.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "own_area.h"

/* The BPF programs stop asking us to wait sooner than this. */
#define LONGEST_WAIT_NS INT64_C(3000000000)

enum {
	KNOCK_AGAIN_MS = 10
};

_Static_assert(KNOCK_SIGNAL == SIGURG, "the BPF program has only its number");

void knock_on_sessions(struct area *area)
{
	int64_t began_ns = own_clock_ns();
	struct flock knock = {
		.l_type = F_UNLCK,
		.l_start = (off_t)(KNOCK_MARK | (uintptr_t)area >> KNOCK_PAGE_BITS),
		.l_len = began_ns % (INT64_C(1) << KNOCK_NUMBER_BITS) ?: 1,
	};
	int door = memfd_create("xlens-knock", MFD_CLOEXEC);
	sigset_t answer;
	sigset_t before;
	sigset_t pending;

	if (door < 0)
		return;
	sigemptyset(&answer);
	sigaddset(&answer, KNOCK_SIGNAL);
	sigprocmask(SIG_BLOCK, &answer, &before);
	sigpending(&pending);
	/* One that is pending already is the program's own, and is given back. */
	bool owes_signal = sigismember(&pending, KNOCK_SIGNAL) &&
			   sigtimedwait(&answer, NULL, &(struct timespec){ 0 }) > 0;

	for (;;) {
		uint32_t seen = __atomic_load_n(&area->changes, __ATOMIC_ACQUIRE);

		fcntl(door, F_OFD_SETLK, &knock);
		if (sigtimedwait(&answer, NULL, &(struct timespec){ 0 }) < 0 ||
		    own_clock_ns() - began_ns > LONGEST_WAIT_NS)
			break;
		area_await_change(area, seen, KNOCK_AGAIN_MS);
	}
	if (owes_signal)
		kill(getpid(), KNOCK_SIGNAL);
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(door);
}
