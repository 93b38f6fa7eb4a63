/* The running kernel's functions and modules, from the text of /proc/kallsyms and /proc/modules. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/scope.h"

#define KERNEL_MODULE_NAME "vmlinux"

struct kernel_symbols;

/* The strings belong to the symbols. */
struct kernel_place {
	const char *module;
	const char *function;
	uint64_t address; /* from the start of the module's code */
};

/* Takes both texts, which may be NULL. */
struct kernel_symbols *kernel_symbols_parse(char *kallsyms, char *modules);
void kernel_symbols_free(struct kernel_symbols *symbols);
DEFINE_AUTO(kernel_symbols)

/* True if the kernel gave no addresses, as under kernel.kptr_restrict=2. */
bool kernel_symbols_are_hidden(const struct kernel_symbols *symbols);

bool kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address,
			 struct kernel_place *place);

/* From the list of modules alone, so the place has no function. */
bool kernel_symbols_find_module(const struct kernel_symbols *symbols, uint64_t address,
				struct kernel_place *place);

/* Where a function starts, or 0. It searches them all. */
uint64_t kernel_symbols_address_of(const struct kernel_symbols *symbols, const char *function);
