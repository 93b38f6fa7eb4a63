/*
 * The binaries that traced processes map. Each is opened once, through the eyes of a process
 * that maps it, known by its content, and held open, so that deleting it changes nothing.
 */
#pragma once

#include "record/holdings.h"
#include "record/processes/changes.h"
#include "trace/writer.h"
#include "unwind/rules.h"

struct module {
	uint32_t id; /* in the trace */
	char *path;
	struct elf_file *file;	    /* NULL if it could not be opened, or while nothing maps it */
	struct unwind_rules *rules; /* likewise */
	GBytes *unsaved_image;	    /* of the vDSO, until the trace needs it */
	unsigned opening;	    /* changes whenever `file` does */
	unsigned mapping_count;
	int64_t mapped_ns; /* when it was last seen to be mapped */
};

/* A mapping, and the threads through whose root folders its path may be looked up. */
struct module_sighting {
	const struct mapped_code *code;
	int64_t time_ns;
	uint32_t viewers[4]; /* the thread that mapped it, then traced ancestors; 0 for none */
};

struct modules;

struct modules *modules_new(struct trace_writer *writer);
void modules_free(struct modules *modules);

/* NULL for code that is in no ELF file, as a JIT compiler's is. */
struct module *modules_resolve(struct modules *modules, const struct module_sighting *sighting);

/* Closes the files that nothing has mapped for a while, and forgets them if there are many. */
void modules_close_unused(struct modules *modules, int64_t now_ns);

/* Opens the mapped file, whatever it holds; -1 if it cannot be found. */
int module_sighting_open(const struct module_sighting *sighting);

void modules_hold(const struct modules *modules, struct holdings *holdings);
