/* A PDB or a Breakpad file: names for a module that need nothing of the module itself. */
#pragma once

#include "base/error.h"
#include "symbols/symbol.h"

struct symbol_file;

/* Tells the format by its content, and keeps `bytes`. The error says what is wrong with them. */
struct error *symbol_file_open(GBytes *bytes, struct symbol_file **out);
void symbol_file_free(struct symbol_file *file);
DEFINE_AUTO(symbol_file)

/* The build that it describes, as a symbol store's folder names it: GUID and age, in capitals. */
const char *symbol_file_id(const struct symbol_file *file);

/*
 * `address` counts from the module's base. The names are plain, and last as the file does. There
 * is always one level, whose function is NULL if the address is in none.
 */
void symbol_file_find(struct symbol_file *file, uint64_t address, struct symbol *symbol);

/*
 * The first damage that was read past, or NULL. Parts are read as look-ups need them, so ask after
 * those. A look-up changes `file`: one thread at a time.
 */
const char *symbol_file_warning(const struct symbol_file *file);
