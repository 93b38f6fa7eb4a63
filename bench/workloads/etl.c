/*
 * etl MEGABYTES [bare] > FILE: a Windows trace of eight busy CPUs. For each millisecond of each, it
 * has a sample, two switches and a wake-up, all with stacks in two halves, and a provider's event;
 * or with `bare` the sample alone, which makes the most rows of any trace of its size.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL 0xfffff80000000000
#define PROGRAM 0x140000000
#define START_TIME 133000000000000000

enum {
	CPUS = 8,
	THREADS_PER_CPU = 16,
	BUFFER_BYTES = 65536,
	HEADER_BYTES = 72,
	TICKS_PER_MS = 10000,
	DISTINCT_STACKS = 100000,
	IMAGE_BYTES = 1 << 22,
	PID = 8,
};

static struct buffer {
	uint8_t bytes[BUFFER_BYTES];
	size_t used;
} buffers[CPUS];

static struct buffer *out;
static uint64_t written;

static void put(uint64_t value, size_t size)
{
	memcpy(out->bytes + out->used, &value, size);
	out->used += size;
}

static void skip(size_t size)
{
	memset(out->bytes + out->used, 0, size);
	out->used += size;
}

static void put_text(const char *text, size_t unit)
{
	do
		put((uint8_t)*text, unit);
	while (*text++);
}

static void flush(unsigned type)
{
	size_t end = (out->used + 7) & ~(size_t)7;

	memset(out->bytes + end, 0xff, BUFFER_BYTES - end);
	out->used = 0;
	put(BUFFER_BYTES, 4), skip(36), put((uint64_t)(out - buffers), 8);
	put(end, 4), put(0x20, 2), put(type, 2), skip(16);
	written += fwrite(out->bytes, 1, BUFFER_BYTES, stdout);
}

static void make_room(size_t size)
{
	skip(-out->used & 7);
	if (out->used + size > BUFFER_BYTES)
		flush(0);
}

static void begin(int64_t ticks, unsigned group, unsigned opcode, size_t size)
{
	make_room(16 + size);
	put(0xc0110003, 4), put(16 + size, 2), put(opcode, 1), put(group, 1), put(ticks, 8);
}

static void write_header(int64_t ms)
{
	put(0xc0020002, 4), put(32 + 284, 4), skip(24);
	put(BUFFER_BYTES, 4), put(0x0501000a, 4), put(19041, 4), put(CPUS, 4),
		put(START_TIME + ms * TICKS_PER_MS, 8);
	skip(20), put(8, 4), skip(200), put(START_TIME, 8), put(1000 * TICKS_PER_MS, 8);
	put(START_TIME, 8), put(1, 8), skip(4);
	flush(4);
}

static void write_image(uint64_t base, unsigned pid, const char *name)
{
	begin(0, 0x14, 3, 56 + 2 * strlen(name) + 2);
	put(base, 8), put(IMAGE_BYTES, 8), put(pid, 4), skip(36), put_text(name, 2);
}

static void write_rundown(void)
{
	begin(0, 3, 3, 36 + sizeof("busy.exe") + 2);
	skip(8), put(PID, 4), skip(24), put_text("busy.exe", 1), skip(2);
	for (unsigned thread = 1; thread <= CPUS * THREADS_PER_CPU; thread++)
		begin(0, 5, 3, 8), put(PID, 4), put(4 * thread + PID, 4);
	write_image(KERNEL, 0, "ntoskrnl.exe");
	write_image(PROGRAM, PID, "busy.exe");
	write_image(PROGRAM + IMAGE_BYTES, PID, "ntdll.dll");
}

/* Stacks with near numbers share their outer frames. */
static uint64_t frame(uint64_t base, unsigned stack, unsigned level)
{
	return base + ((stack >> level) * 2654435761U + level * 977) % (IMAGE_BYTES / 64) * 64;
}

static void write_stack(int64_t ticks, unsigned tid, uint64_t base, unsigned stack, unsigned depth)
{
	begin(ticks + 1, 0x18, 32, 16 + 8 * depth);
	put(ticks, 8), put(PID, 4), put(tid, 4);
	for (unsigned level = 0; level < depth; level++)
		put(base == PROGRAM && level == depth - 1 ? PROGRAM + IMAGE_BYTES + 64
							  : frame(base, stack, level),
		    8);
}

static void write_halves(int64_t ticks, unsigned tid, unsigned stack)
{
	write_stack(ticks, tid, KERNEL, stack % 4, 8);
	write_stack(ticks, tid, PROGRAM, stack, 24);
}

static void write_switch(int64_t ticks, unsigned old, unsigned new)
{
	begin(ticks, 5, 36, 24);
	put(new, 4), put(old, 4), put(0x0808, 4), put(0x050006, 4), skip(8);
	if (new)
		write_halves(ticks, new, new);
}

static void write_millisecond(int64_t ms, unsigned cpu, bool is_bare)
{
	unsigned tid = 4 * (cpu * THREADS_PER_CPU + ms % THREADS_PER_CPU + 1) + PID;
	unsigned next = 4 * (cpu * THREADS_PER_CPU + (ms + 1) % THREADS_PER_CPU + 1) + PID;
	unsigned stack = (unsigned)(ms * CPUS + cpu) * 7919 % DISTINCT_STACKS;
	int64_t ticks = ms * TICKS_PER_MS + cpu;

	if (!is_bare)
		write_switch(ticks + 100, 0, tid);
	begin(ticks + 2000, 0x0f, 46, 16);
	put(frame(PROGRAM, stack, 0), 8), put(tid, 4), put(1, 4);
	if (is_bare)
		return;
	write_stack(ticks + 2000, tid, PROGRAM, stack, 24);
	make_room(96);
	put(0xc0130000 | 96, 8), put(tid, 4), put(PID, 4), put(ticks + 4000, 8);
	put(0x1234, 8), skip(8), put(1, 8), skip(32), put(ms, 8), put(stack, 8);
	begin(ticks + 6000, 5, 50, 8), put(next, 8);
	write_halves(ticks + 6000, tid, tid + 1);
	write_switch(ticks + 9000, tid, 0);
}

int main(int argc, char **argv)
{
	uint64_t size = argc > 1 ? strtoull(argv[1], NULL, 10) << 20 : 0;
	int64_t ms = 0;

	for (out = buffers + CPUS; out > buffers;)
		(--out)->used = HEADER_BYTES;
	write_header(0);
	write_rundown();
	for (; written + CPUS * BUFFER_BYTES < size; ms++)
		for (out = buffers; out < buffers + CPUS; out++)
			write_millisecond(ms, (unsigned)(out - buffers), argc > 2);
	for (out = buffers; out < buffers + CPUS; out++)
		flush(0);
	rewind(stdout);
	out = buffers;
	write_header(ms);
	return fflush(stdout) != 0;
}
