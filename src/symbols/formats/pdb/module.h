/* What a PDB calls a module: the symbols and lines of one object file. */
#pragma once

#include "symbols/formats/format.h"
#include "symbols/formats/pdb/codeview.h"
#include "symbols/formats/pdb/lines.h"

enum procedure_kind {
	PROCEDURE_WHOLE,
	PROCEDURE_THUNK,
	PROCEDURE_PART, /* cold code, or the jump by which an incremental link reaches a function */
};

struct pdb_procedure {
	struct extent extent; /* the order is its record's offset */
	enum procedure_kind kind;
	uint32_t records_end;
	uint64_t owner; /* for a part, the place of its function */
	const char *name;
	GArray *inline_ranges;
};

struct pdb_module {
	struct symbol_file *file;
	struct msf_stream stream;
	uint32_t symbols_size;
	uint32_t old_lines_size;
	uint32_t lines_size;
	/* These are NULL until it is loaded. */
	GArray *procedures;
	struct pdb_lines *lines;
	bool has_lost_procedures;
};

/* Does nothing the second time. */
void pdb_module_load(struct pdb_module *module);
void pdb_module_clear(struct pdb_module *module);

struct pdb_procedure *pdb_module_procedure_at(struct pdb_module *module, uint64_t place);

/* The plain name, or NULL. */
const char *pdb_module_procedure_name(struct pdb_module *module, struct pdb_procedure *procedure);

/* For inline_sites_find(). */
GArray *pdb_module_inline_ranges(struct pdb_module *module, struct pdb_procedure *procedure);
