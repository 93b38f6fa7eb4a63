/*
 * Kernel addresses as frames of the trace, with KASLR's offset taken out. They are named at once,
 * unless their module is so new that its symbols are still being read.
 */
#pragma once

#include <linux/types.h>

#include "symbols/kernel_symbols.h"
#include "trace/writer.h"

struct kernel_frames;

struct kernel_frames *kernel_frames_new(struct trace_writer *writer);
void kernel_frames_free(struct kernel_frames *frames);

uint32_t kernel_frames_id(struct kernel_frames *frames, uint64_t address, bool is_return);

/*
 * `addresses` is innermost first, and `ids` gets them outermost first. Returns how many it got,
 * since a run of unknown frames counts as one.
 */
size_t kernel_frames_list(struct kernel_frames *frames, const __u64 *addresses, size_t count,
			  bool starts_at_return, uint32_t *ids);

/* Takes in the symbols of new code, if they have been read, and names the frames that waited. */
void kernel_frames_catch_up(struct kernel_frames *frames, bool may_wait);

/* Valid until the next catch-up. */
const struct kernel_symbols *kernel_frames_symbols(const struct kernel_frames *frames);
