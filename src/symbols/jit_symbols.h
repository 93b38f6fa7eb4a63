/*
 * The names that a JIT compiler publishes for its code, in a perf map or a jitdump file (see
 * jit-interface.txt and jitdump-specification.txt in perf's documentation). Both files grow
 * while the process runs, and the traced process writes them, so they may be hostile.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/scope.h"

struct jit_symbols;

struct jit_function {
	uint64_t start;
	uint64_t end;
	uint32_t serial; /* from 1; tells apart the functions that one address has held */
	char name[];
};

struct jit_symbols *jit_symbols_new(void);
void jit_symbols_free(struct jit_symbols *symbols);
DEFINE_AUTO(jit_symbols)

/* Each reads on from where its last call stopped, and returns whether it got any further. */
bool jit_symbols_read_map(struct jit_symbols *symbols, int fd);

/* Stops before the first record later than `until_ns`, on CLOCK_MONOTONIC. */
bool jit_symbols_read_dump(struct jit_symbols *symbols, int fd, uint64_t until_ns);

/* Valid until the next read. */
const struct jit_function *jit_symbols_find(const struct jit_symbols *symbols, uint64_t address);
