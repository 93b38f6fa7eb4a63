/* One object file's C13 line tables, and the lines at which its inlined functions begin. */
#pragma once

#include "base/cursor.h"

#define PDB_NO_FILE UINT32_MAX

struct pdb_position {
	uint32_t file; /* an offset in the object's table of checksums */
	uint32_t line;
};

struct pdb_lines;

/* Damage fails `in`; what came before it is kept. */
struct pdb_lines *pdb_lines_read(struct cursor *in);
void pdb_lines_free(struct pdb_lines *lines);

/* The line in the function that holds `place`. Inlined code has the line of its outermost call. */
struct pdb_position pdb_lines_at(const struct pdb_lines *lines, uint64_t place);
struct pdb_position pdb_lines_of_inlinee(const struct pdb_lines *lines, uint32_t id);

/* Where the name of `file` is among the PDB's strings. False if there is no such file. */
bool pdb_lines_file_name(const struct pdb_lines *lines, uint32_t file, uint32_t *offset);
