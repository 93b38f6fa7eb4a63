/* For each address of a binary, how to get from that frame's registers to its caller's. */
#pragma once

#include "symbols/elf_file.h"
#include "unwind/x86_64.h"

enum rule_kind {
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET,	    /* saved at the frame address plus `offset` */
	RULE_IS_OFFSET,	    /* is the frame address plus `offset` */
	RULE_IN_REGISTER,   /* is register `source` plus `offset` */
	RULE_AT_EXPRESSION, /* saved at the address that the expression gives */
	RULE_IS_EXPRESSION,
};

/* These structs have no padding, so that equal rules have equal bytes. */
struct rule {
	uint8_t kind;
	uint8_t source;
	uint16_t expression_size;
	int32_t offset;
	const uint8_t *expression;
};

struct frame_rules {
	struct rule frame_address; /* DWARF's CFA: the caller's stack pointer */
	struct rule registers[UNWIND_REGISTER_COUNT];
	uint32_t changed_registers; /* a bit for each whose rule is not RULE_SAME */
	uint32_t is_signal_frame;
};

struct unwind_rules;

/* `file` must outlive the result. */
struct unwind_rules *unwind_rules_new(const struct elf_file *file);
void unwind_rules_free(struct unwind_rules *rules);
DEFINE_AUTO(unwind_rules)

/* NULL if there are none, or they are malformed. Each address is worked out once. */
const struct frame_rules *unwind_rules_find(struct unwind_rules *rules, uint64_t address);

/* Whether a call would return to `address`. */
bool unwind_rules_follows_call(const struct unwind_rules *rules, uint64_t address);
