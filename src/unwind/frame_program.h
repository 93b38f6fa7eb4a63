/*
 * Runs call frame instructions (DWARF 5, section 6.4.2). They come from traced programs and run
 * with privilege, so the time taken is bounded and nothing is allocated.
 */
#pragma once

#include "symbols/frame_table.h"
#include "unwind/rules.h"

/* Gives the rules that hold at `address`, within `entry`. False if the program is malformed. */
bool frame_program_run(const struct frame_entry *entry, uint64_t address,
		       struct frame_rules *rules);
