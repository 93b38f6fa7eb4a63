/*
 * The frames of one process's JIT-compiled code, named from its perf map or jitdump. A frame
 * whose name has not been published yet gets it later, when the file has caught up.
 */
#pragma once

#include "record/holdings.h"
#include "record/processes/changes.h"
#include "trace/writer.h"

struct jit_code;

/* `tid` is a thread of the process, through which its own /tmp is found. */
struct jit_code *jit_code_new(struct trace_writer *writer, uint32_t pid, uint32_t tid,
			      const struct process_origin *origin);
void jit_code_free(struct jit_code *code);

/* A JIT announces its dump by mapping a file with such a name. */
bool jit_code_is_dump(const char *path);

/* Takes `fd`. */
void jit_code_set_dump(struct jit_code *code, int fd);

/* The frame for whichever function was at `address` at `time_ns`. */
uint32_t jit_code_frame(struct jit_code *code, uint64_t address, bool is_return, int64_t time_ns);

/* Names the frames that lack names, from all that has been published up to `time_ns`. */
void jit_code_catch_up(struct jit_code *code, int64_t time_ns);

void jit_code_hold(const struct jit_code *code, struct holdings *holdings);
void jit_code_forget(struct jit_code *code, const struct definition_set *kept);
