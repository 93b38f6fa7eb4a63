/*
 * A binary's call frame information (DWARF 5, section 6.4; the LSB for .eh_frame), indexed by
 * address. The unwinder runs its programs, and its ranges stand in for stripped symbols.
 */
#pragma once

#include "symbols/elf_file.h"

struct frame_table;

/* A frame description entry, with what its common entry says. Cursors last as the table does. */
struct frame_entry {
	uint64_t start;
	uint64_t end;
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_column;
	bool is_signal_frame;
	struct cursor common_program;
	struct cursor program;
};

/* Reads nothing until the first look-up. `file` must outlive the table. */
struct frame_table *frame_table_new(const struct elf_file *file);
void frame_table_free(struct frame_table *table);
DEFINE_AUTO(frame_table)

/* Looks in .eh_frame, then in .debug_frame. */
bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *entry);
