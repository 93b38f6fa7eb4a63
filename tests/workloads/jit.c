/*
 * jit map|late-map|dump: runs two functions, one after the other, at the same address of
 * anonymous memory, and publishes their names as a JIT compiler would.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

enum {
	PAGE = 4096
};

/* push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
static const unsigned char count_down[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
					    0xcf, 0x75, 0xfb, 0x5d, 0xc3 };

static FILE *open_dump(void)
{
	uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 62, 0, getpid() };
	char path[64];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	FILE *file = fopen(path, "w+");

	fwrite(header, sizeof(header), 1, file);
	fflush(file);
	if (mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
		exit(1);
	return file;
}

static FILE *open_map(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	return fopen(path, "w");
}

static void dump_function(FILE *file, const void *code, const char *name)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	uint64_t record[7] = {
		(uint64_t)(sizeof(record) + strlen(name) + 1 + sizeof(count_down)) << 32,
		now.tv_sec * 1000000000ULL + now.tv_nsec,
		0,
		(uintptr_t)code,
		(uintptr_t)code,
		sizeof(count_down),
	};

	fwrite(record, sizeof(record), 1, file);
	fwrite(name, strlen(name) + 1, 1, file);
	fwrite(count_down, sizeof(count_down), 1, file);
}

KEPT static void run_compiled(void (*code)(long))
{
	for (long end = cpu_us() + 300000; cpu_us() < end;)
		code(400000);
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "first compiled", "second compiled" };
	int is_dump = strcmp(argv[argc - 1], "dump") == 0;
	int is_late = strcmp(argv[argc - 1], "late-map") == 0;
	FILE *file = is_dump ? open_dump() : open_map();
	void *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, count_down, sizeof(count_down));
	for (int i = is_late; i < 2; i++) {
		if (is_dump)
			dump_function(file, code, names[i]);
		else
			fprintf(file, "%lx %zx %s\n", (uintptr_t)code, sizeof(count_down),
				names[i]);
		if (!is_late)
			fflush(file);
		run_compiled(code);
	}
	return fclose(file);
}
