/* The doubts that only a trace from Windows can raise. */
#pragma once

#include "tables/code.h"
#include "tables/table.h"

#define WINDOWS_LOSS_REMEDY "Record with more buffers (xperf's -MaxBuffers), or to a faster disk."

void windows_quality_of_file(struct table *quality);

/* For rows that have stacks. Unlike a Linux trace, one from Windows comes without any names. */
void windows_quality_of_names(struct table *quality);

/* Why most cut stacks are cut, given how and where they end. */
char *windows_explain_cuts(const struct model *model, enum stack_root root, int64_t module);
