/* Finds and maps the areas that processes share through libxlens. Their content is hostile. */
#pragma once

#include "base/error.h"
#include "base/guid.h"
#include "provider/events/area.h"

struct area_file {
	int fd;
	struct area *area;
	uint64_t inode;
};

/* An array of uint64_t. */
GArray *area_file_list_addresses(uint32_t tid);

/* The file cannot shrink, so no access to the area faults. ERROR_NOT_FOUND if it has gone. */
struct error *area_file_open(uint32_t tid, uint64_t address, struct area_file *out);
void area_file_close(struct area_file *file);

static inline unsigned area_provider_count(const struct area *area)
{
	unsigned count = __atomic_load_n(&area->provider_count, __ATOMIC_ACQUIRE);

	return MIN(count, AREA_PROVIDERS);
}

/* A copy, which cannot change under its reader. */
struct provider_identity {
	struct guid guid;
	char name[AREA_NAME_BYTES];
	uint32_t pid; /* in a list of the registered ones */
};

struct provider_identity area_provider_identity(const struct area *area, unsigned index);

/* Those that a process has registered now, or with 0 any: an array of struct provider_identity. */
GArray *area_list_registered(uint32_t pid);
