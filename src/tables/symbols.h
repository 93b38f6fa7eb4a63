/* What became of each module's names. Its rows have no time, so it is not in the catalog. */
#pragma once

#include "tables/table.h"

#define SYMBOLS_NAMED "named"
#define SYMBOLS_PARTLY_NAMED "partly"
#define SYMBOLS_UNNAMED "unnamed"
#define SYMBOLS_UNUSED "unused" /* no stack has it, so nothing was looked for */

/* Hottest first, by the samples in `range`. */
struct table *symbols_table_new(struct model *model, struct time_range range);

/* What may bring the names that a module lacks. */
const char *symbols_remedy(const struct model *model, int64_t module);
