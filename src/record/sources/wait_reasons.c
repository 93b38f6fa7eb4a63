#include "record/sources/wait_reasons.h"

#include <stddef.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "trace/reasons.h"

/* The kernel's task states, from include/linux/sched.h. */
enum {
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_STOPPED_OR_TRACED = 0x4 | 0x8,
	TASK_PARKED_OR_IDLE = 0x40 | 0x400,
	TASK_FROZEN = 0x8000,
	FILE_TYPE_SHIFT = 12,
};

static const char *reason_of_file(const struct activity *activity)
{
	switch (activity->file_type << FILE_TYPE_SHIFT) {
	case S_IFIFO:
		return REASON_PIPE;
	case S_IFSOCK:
		return REASON_NETWORK;
	case S_IFCHR:
		return REASON_DEVICE;
	default: /* eventfd, timerfd and inotify pass for regular files, but can be interrupted */
		return activity->task_state & TASK_UNINTERRUPTIBLE ? REASON_DISK : REASON_EVENT;
	}
}

static const char *reason_of_call(const struct activity *activity)
{
	switch (activity->system_call) {
	case SYS_futex:
	case SYS_futex_waitv:
	case SYS_flock:
	case SYS_fcntl:
	case SYS_semop:
	case SYS_semtimedop:
		return REASON_LOCK;
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_restart_syscall:
		return REASON_SLEEP;
	case SYS_select:
	case SYS_pselect6:
		return activity->zero_arguments & 1 ? REASON_SLEEP : REASON_POLL;
	case SYS_poll:
	case SYS_ppoll:
		return activity->zero_arguments & 2 ? REASON_SLEEP : REASON_POLL;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
	case SYS_io_uring_enter:
		return REASON_POLL;
	case SYS_wait4:
	case SYS_waitid:
	case SYS_vfork:
	case SYS_clone:
	case SYS_clone3:
		return REASON_CHILD;
	case SYS_pause:
	case SYS_rt_sigsuspend:
	case SYS_rt_sigtimedwait:
		return REASON_SIGNAL;
	case SYS_accept:
	case SYS_accept4:
	case SYS_connect:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendmmsg:
		return REASON_NETWORK;
	case SYS_msgrcv:
	case SYS_msgsnd:
	case SYS_mq_timedreceive:
	case SYS_mq_timedsend:
	case SYS_vmsplice:
	case SYS_tee:
	case SYS_splice:
		return REASON_PIPE;
	case SYS_sync:
	case SYS_syncfs:
	case SYS_fsync:
	case SYS_fdatasync:
	case SYS_sync_file_range:
	case SYS_msync:
	case SYS_io_getevents:
	case SYS_io_pgetevents:
		return REASON_DISK;
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_sendfile:
	case SYS_copy_file_range:
	case SYS_getdents64:
	case SYS_ftruncate:
	case SYS_fallocate:
		return reason_of_file(activity);
	case SYS_ioctl:
		return REASON_DEVICE;
	case NO_SYSTEM_CALL:
		return REASON_FAULT;
	case KERNEL_THREAD_CALL:
		return activity->task_state & TASK_UNINTERRUPTIBLE ? REASON_OTHER : REASON_IDLE;
	default:
		return REASON_OTHER;
	}
}

const char *wait_reason(const struct activity *activity)
{
	if (activity->run_state == RUN_READY)
		return activity->system_call == SYS_sched_yield ? REASON_YIELD : REASON_PREEMPTED;
	if (activity->run_state != RUN_BLOCKED)
		return NULL;
	if (activity->task_state & TASK_FROZEN)
		return REASON_FROZEN;
	if (activity->task_state & TASK_STOPPED_OR_TRACED)
		return REASON_STOPPED;
	if (activity->task_state & TASK_PARKED_OR_IDLE)
		return REASON_IDLE;
	/* io_uring claims to wait for I/O whatever it has been given, sockets too. */
	if (activity->is_io_wait && activity->system_call != SYS_io_uring_enter)
		return REASON_DISK;
	return reason_of_call(activity);
}
