#include "tables/schedule/reasons.h"

#include "tables/code.h"
#include "trace/reasons.h"

enum {
	/*
	 * Further out, a function that waits for a thread or a condition is not what is waiting
	 * now.
	 */
	MOST_USER_FRAMES = 10
};

static const struct clue {
	const char *part_of_name;
	const char *reason;
	bool is_in_kernel; /* then it holds in any system call; the others, in a lock's */
} clues[] = {
	{ "__mutex_lock", REASON_LOCK, true },
	{ "rwsem_down_", REASON_LOCK, true },
	{ "rt_mutex_slowlock", REASON_LOCK, true },
	{ "percpu_rwsem_wait", REASON_LOCK, true },
	{ "fifo_open", REASON_PIPE, true },
	{ "jbd2_log_wait_commit", REASON_DISK, true },
	{ "wait_transaction_locked", REASON_DISK, true },
	{ "do_restart_poll", REASON_POLL, true },
	{ "futex_wait_restart", REASON_LOCK, true },
	{ "mutex_cond_lock", REASON_LOCK },	  /* taken again at the end of a condition's wait */
	{ "PyThread_acquire_lock", REASON_LOCK }, /* which is made of a semaphore */
	{ "sem_wait", REASON_SEMAPHORE },
	{ "sem_timedwait", REASON_SEMAPHORE },
	{ "sem_clockwait", REASON_SEMAPHORE },
	{ "pthread_cond_", REASON_CONDITION },
	{ "pthread_barrier_wait", REASON_CONDITION },
	{ "g_cond_wait", REASON_CONDITION },
	{ "Condvar", REASON_CONDITION },
	{ "::park", REASON_CONDITION },
	{ "_M_futex_wait", REASON_CONDITION },
	{ "runtime.notesleep", REASON_CONDITION },
	{ "runtime.notetsleep", REASON_CONDITION },
	{ "SleepConditionVariable", REASON_CONDITION },
	{ "pthread_join", REASON_JOIN },
	{ "pthread_clockjoin", REASON_JOIN },
	{ "pthread_timedjoin", REASON_JOIN },
};

struct reasons {
	struct model *model;
	struct id_map refined; /* by path and recorded reason */
};

struct reasons *reasons_new(struct model *model)
{
	struct reasons *reasons = g_new0(struct reasons, 1);

	reasons->model = model;
	model_code(model);
	return reasons;
}

void reasons_free(struct reasons *reasons)
{
	id_map_clear(&reasons->refined);
	g_free(reasons);
}

static const char *find_clue(const char *function, bool is_in_kernel)
{
	for (size_t i = 0; i < G_N_ELEMENTS(clues); i++)
		if (clues[i].is_in_kernel == is_in_kernel &&
		    strstr(function, clues[i].part_of_name))
			return clues[i].reason;
	return NULL;
}

static const char *work_out(const struct model *model, const char *reason, uint32_t path)
{
	const struct code *code = model->code;
	const char *in_kernel = NULL;
	const char *in_user = NULL;

	for (int user_frames = 0; path >= STACK_FIRST_ID && user_frames < MOST_USER_FRAMES;
	     path = code_path(code, path)->parent) {
		const struct code_function *function =
			code_function(code, code_path(code, path)->function);
		const char *clue =
			find_clue(model_text(model, function->name), function->is_in_kernel);

		user_frames += !function->is_in_kernel;
		if (clue && function->is_in_kernel)
			in_kernel = in_kernel ?: clue;
		else if (clue && (!in_user || g_str_equal(in_user, REASON_SEMAPHORE)))
			in_user = clue;
	}
	reason = in_kernel ?: reason;
	return in_user && g_str_equal(reason, REASON_LOCK) ? in_user : reason;
}

uint32_t reasons_refine(struct reasons *reasons, uint32_t recorded, uint32_t stack)
{
	uint32_t path = code_stack(reasons->model->code, stack)->path;
	uint32_t refined = id_map_get(&reasons->refined, path, recorded);

	if (refined || !recorded)
		return refined;
	refined = (uint32_t)model_intern(
		reasons->model,
		work_out(reasons->model, model_text(reasons->model, recorded), path));
	id_map_put(&reasons->refined, path, recorded, refined);
	return refined;
}
