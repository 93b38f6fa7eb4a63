/* Walks, as stacks of the trace. These are for the conversion, and return the stack's id. */
#pragma once

#include "import/etl/code/walks.h"

extern const struct area stacks_area;

/* `walk` is of thread `tid`, whose code is as it is at the record's time. */
uint32_t etl_stack_write(struct import *import, const struct etl_record *record, uint32_t tid,
			 struct walk walk);

/* The one that was walked for this record on that thread, if any. */
uint32_t etl_stack_write_own(struct import *import, const struct etl_record *record, uint32_t tid);

/* The same for a sample, with its instruction innermost whatever was walked. */
uint32_t etl_stack_write_sample(struct import *import, const struct etl_record *record,
				uint32_t tid, uint64_t instruction);

/* Writes the record's stack, if it has one, as that of a start or an end. */
void etl_stack_write_edge(struct import *import, const struct etl_record *record,
			  enum lifetime_edge edge, uint32_t subject, uint64_t address);
