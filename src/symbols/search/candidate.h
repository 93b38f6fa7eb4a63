/* A file that was offered for a module. It counts only if its content is of the wanted build. */
#pragma once

#include "base/cursor.h"
#include "symbols/elf_file.h"
#include "symbols/formats/symbol_file.h"
#include "symbols/search/wanted.h"

/* One that has passed. */
struct candidate {
	GBytes *bytes;		  /* unpacked */
	enum entry_kind kind;	  /* by its content */
	struct elf_file *elf;	  /* for ENTRY_ELF */
	struct symbol_file *file; /* for the others */
};

/* The error says why it is of no use. `fd` is borrowed. */
struct error *candidate_check_file(const struct wanted_module *module, int fd,
				   struct candidate **out);

/* The same for what cannot be an ELF file. */
struct error *candidate_check_bytes(const struct wanted_module *module, GBytes *bytes,
				    struct candidate **out);

void candidate_free(struct candidate *candidate);
DEFINE_AUTO(candidate)

/* Whether a file that is still arriving starts as any symbol file does. */
bool candidate_starts_well(int fd);

/* Where the file.ptr that is open as `fd` says that the file is. That may be any text. */
struct error *pointer_read(int fd, char **out);

enum {
	MOST_POINTER_BYTES = 4096
};
