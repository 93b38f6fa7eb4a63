/* Sets of CPUs, as the kernel writes them. */
#pragma once

#include <glib.h>

enum {
	MOST_CPUS = 8192
};

/* Reads a list such as "0,2-3" into an array of uint32_t; NULL if it is malformed. */
GArray *cpu_list_parse(const char *text);

/* The kernel's list of online CPUs, as text. */
char *cpu_list_online(void);
