/* The list of modules, and which of them contributed each stretch of a section. */
#pragma once

#include "symbols/formats/pdb/dbi.h"
#include "symbols/formats/pdb/module.h"

struct pdb_contributions;

struct error *pdb_contributions_read(struct symbol_file *file, const struct dbi *dbi,
				     struct pdb_contributions **out);
void pdb_contributions_free(struct pdb_contributions *contributions);
DEFINE_AUTO(pdb_contributions)

struct pdb_stretch {
	uint64_t start;		   /* in the same section */
	struct pdb_module *module; /* loaded; NULL between contributions */
};

struct pdb_stretch pdb_contributions_find(struct pdb_contributions *contributions, uint64_t place);
