/* Which fields of a kind of event say whose it is and where it ran. They are known by name. */
#pragma once

#include "trace/events.h"

struct task_fields {
	unsigned subject;   /* its `tid` or its `pid`; 0 if it has neither */
	bool is_of_process; /* the subject is a pid */
	unsigned all;	    /* a bit for each field that is a tid or a pid */
	unsigned cpu;	    /* or 0, as the next may be */
	unsigned stack;
};

struct task_fields task_fields_of(enum event_kind kind);

/* Whether it stands for one thread or process, and not for the idle task or all those outside. */
static inline bool is_real_task(int64_t id)
{
	return id && id != OUTSIDE_PID;
}
