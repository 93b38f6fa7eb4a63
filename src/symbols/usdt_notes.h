/* The USDT probes that a binary describes in its section .note.stapsdt. It may be hostile. */
#pragma once

#include "symbols/elf_file.h"

/* The texts belong to the file. */
struct usdt_probe {
	const char *provider;
	const char *name;
	const char *arguments;
	uint64_t offset;    /* in the file, of its instruction */
	uint64_t semaphore; /* likewise, of the count that switches it on; 0 if it has none */
};

/* An array of struct usdt_probe. One name can be at several places. */
GArray *usdt_notes_read(const struct elf_file *file);

typedef void usdt_file_handler(void *context, const char *path, const struct elf_file *file);

/* Each binary with probes in the system's folders of programs and libraries. */
void usdt_notes_search_system(usdt_file_handler *handle, void *context);
