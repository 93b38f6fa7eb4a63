/* Kernel addresses as frames of the trace. They are named at once, and KASLR's offset taken out. */
#pragma once

#include <linux/types.h>

#include "trace/writer.h"

struct kernel_frames;

struct kernel_frames *kernel_frames_new(struct trace_writer *writer);
void kernel_frames_free(struct kernel_frames *frames);

/* Returns `stack` with the kernel's part added. `addresses` is innermost first. */
uint32_t kernel_frames_push(struct kernel_frames *frames, uint32_t stack, const __u64 *addresses,
			    size_t count);
