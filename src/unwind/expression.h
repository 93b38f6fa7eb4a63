/*
 * The DWARF expressions (DWARF 5, section 2.5) that unwind rules use: in linker stubs, signal
 * frames and code that realigns its stack. There are no branches, so each one ends.
 */
#pragma once

#include "base/cursor.h"
#include "unwind/snapshot.h"

/* `first`, unless NULL, is pushed before it starts. False if it cannot be worked out. */
bool expression_evaluate(struct cursor code, const struct snapshot *snapshot,
			 const struct registers *registers, const uint64_t *first,
			 uint64_t *result);
