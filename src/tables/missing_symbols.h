/*
 * Looks for the names that a trace lacks: because it was cut short, its code was stripped, or it
 * was recorded on Windows. See symbols/search/search.h.
 */
#pragma once

#include "tables/code.h"

/* Names frames, and sets `code->searches`. */
void missing_symbols_find(struct code *code, struct model *model);
