/* The doubts that only a trace from Windows can raise. */
#pragma once

#include "tables/code.h"
#include "tables/table.h"

void windows_quality_of_file(struct table *quality);

/* Why most cut stacks are cut, given how and where they end. */
char *windows_explain_cuts(const struct model *model, enum stack_root root, int64_t module);
