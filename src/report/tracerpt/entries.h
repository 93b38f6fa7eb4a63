/* A trace's events in order of time, each as tracerpt sees one: a header and some named values. */
#pragma once

#include "tables/model.h"
#include "trace/logged/payload.h"

#define KERNEL_PROVIDER "Windows Kernel Trace"
#define KERNEL_PROVIDER_GUID "9e814aad-3204-11d2-9a82-006008a86939"

struct entry_value {
	const char *name;
	GString *text;
	bool is_text; /* as opposed to a number */
};

struct entry {
	const struct event_type
		*type; /* the same for all of a type, until the last has been handled */
	int64_t unix_ns;
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	struct payload payload;
	const char *message;
	const struct entry_value *values;
	size_t value_count;
};

typedef void entry_handler(void *context, const struct entry *entry);

/* A session of providers alone has processes and images only to name its events; they are left out.
 */
void entries_list(struct model *model, entry_handler *handle, void *context);

/* The texts of the columns Event Name and Type. */
const char *entry_task(const struct event_type *type);
const char *entry_opcode(const struct event_type *type);
