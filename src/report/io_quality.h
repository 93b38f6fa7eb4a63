/* What is doubtful about rows that name files. */
#pragma once

#include "query/rows.h"

/* Adds to `table`, which quality_assess() is making. */
void io_quality_assess(struct table *table, const struct rows *rows);
