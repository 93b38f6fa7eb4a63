/*
 * Names from this machine's files, for the frames that a trace does not name because it was cut
 * short. Only a file with the recorded content is used.
 *
 * If symbol folders were given, frames with made-up names or without lines are looked up too.
 */
#pragma once

#include "tables/code.h"

void missing_symbols_find(struct code *code, struct model *model);
