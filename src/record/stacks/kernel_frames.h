/* Kernel addresses as frames of the trace. They are named at once, and KASLR's offset taken out. */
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

/* Valid until the next frame is asked for. */
const struct kernel_symbols *kernel_frames_symbols(const struct kernel_frames *frames);
