/* From an address in the loaded module to the place that the linker gave its code. */
#pragma once

#include "symbols/formats/pdb/dbi.h"

struct pdb_sections;

struct error *pdb_sections_read(const struct dbi *dbi, struct pdb_sections **out);
void pdb_sections_free(struct pdb_sections *sections);
DEFINE_AUTO(pdb_sections)

/* False if the address is in no section that can hold code. */
bool pdb_sections_place(const struct pdb_sections *sections, uint64_t address, uint64_t *place);
