#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "base/files.h"
#include "harness.h"
#include "unwind/expression.h"
#include "unwind/frame_program.h"
#include "unwind/unwinder.h"

static struct elf_file *open_library_of(const void *function)
{
	Dl_info library;

	g_assert_true(dladdr(function, &library));
	return elf_file_open(file_open_regular(library.dli_fname), ELF_ACCESS_COPY);
}

static void assert_same_rules(const struct frame_rules *ours, Dwarf_Frame *theirs)
{
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;
	bool is_signal_frame;

	dwarf_frame_info(theirs, NULL, NULL, &is_signal_frame);
	g_assert_cmpint(ours->is_signal_frame, ==, is_signal_frame);
	g_assert_cmpint(dwarf_frame_cfa(theirs, &ops, &count), ==, 0);
	if (count == 1 && ops->atom == DW_OP_bregx) {
		g_assert_cmpint(ours->frame_address.kind, ==, RULE_IN_REGISTER);
		g_assert_cmpint(ours->frame_address.source, ==, ops->number);
		g_assert_cmpint(ours->frame_address.offset, ==, (int64_t)ops->number2);
	} else {
		g_assert_cmpint(ours->frame_address.kind, ==, RULE_IS_EXPRESSION);
	}
	for (int i = 0; i < UNWIND_REGISTER_COUNT; i++) {
		const struct rule *rule = &ours->registers[i];

		if (i == UNWIND_STACK_POINTER ||
		    dwarf_frame_register(theirs, i, room, &ops, &count) != 0)
			continue;
		if (count == 2 && ops[1].atom == DW_OP_plus_uconst) {
			g_assert_cmpint(rule->kind, ==, RULE_AT_OFFSET);
			g_assert_cmpint(rule->offset, ==, (int64_t)ops[1].number);
		} else {
			g_assert_cmpint(count == 0, ==,
					rule->kind == RULE_SAME || rule->kind == RULE_UNDEFINED);
		}
	}
}

/* libdw is the independent reader: the two must agree on every third byte of the C library. */
TEST(rules_agree_with_libdw, "/unwind/rules-agree-with-libdw")
{
	AUTO(elf_file) *file = open_library_of(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
	AUTO(unwind_rules) *rules = unwind_rules_new(file);
	Dwarf_CFI *oracle = dwarf_getcfi_elf(elf_file_handle(file));
	GElf_Shdr text;
	size_t compared = 0;

	g_assert_nonnull(elf_file_section(file, ".text", &text));
	for (uint64_t address = text.sh_addr; address < text.sh_addr + text.sh_size; address += 3) {
		const struct frame_rules *ours = unwind_rules_find(rules, address);
		Dwarf_Frame *theirs = NULL;

		g_assert_cmpint(ours != NULL, ==,
				dwarf_cfi_addrframe(oracle, address, &theirs) == 0);
		if (ours)
			assert_same_rules(ours, theirs);
		compared += ours != NULL;
		free(theirs);
	}
	g_assert_cmpuint(compared, >, 300000);
	dwarf_cfi_end(oracle);
}

static bool run_program(const uint8_t *program, size_t size, struct frame_rules *rules)
{
	struct frame_entry entry = {
		16, 32, 1, -8, UNWIND_INSTRUCTION_POINTER, .program = cursor_over(program, size)
	};

	return frame_program_run(&entry, 20, rules);
}

TEST(hostile_programs_are_cheap, "/unwind/hostile-programs")
{
	static const uint8_t huge_register[] = {
		DW_CFA_offset_extended, 0xff, 0xff, 0xff, 0x3f, 1
	};
	g_autofree uint8_t *endless = g_malloc(1 << 20);
	struct frame_rules rules;

	g_assert_true(run_program(huge_register, sizeof(huge_register), &rules));
	g_assert_cmpuint(rules.changed_registers, ==, 0);
	g_assert_false(
		run_program(memset(endless, DW_CFA_remember_state, 1 << 20), 1 << 20, &rules));
	g_assert_false(run_program(memset(endless, DW_CFA_nop, 1 << 20), 1 << 20, &rules));
	g_assert_false(run_program(memset(endless, DW_CFA_restore_state, 1), 1, &rules));
}

/* The rule that linkers write for a 16-byte stub, which pushes a word at its eleventh byte. */
TEST(stub_expression, "/unwind/expression")
{
	static const uint8_t code[] = { DW_OP_breg7, 8,		DW_OP_breg16, 0,
					DW_OP_lit15, DW_OP_and, DW_OP_lit11,  DW_OP_ge,
					DW_OP_lit3,  DW_OP_shl, DW_OP_plus };
	struct snapshot snapshot = { .registers.known = ALL_REGISTERS };
	struct registers *registers = &snapshot.registers;
	uint64_t result;

	registers->values[UNWIND_STACK_POINTER] = 1000;
	for (uint64_t offset = 0; offset < 16; offset++) {
		registers->values[UNWIND_INSTRUCTION_POINTER] = 0x4000 + offset;
		g_assert_true(expression_evaluate(cursor_over(code, sizeof(code)), &snapshot,
						  registers, NULL, &result));
		g_assert_cmpuint(result, ==, offset < 11 ? 1008 : 1016);
	}
	g_assert_false(expression_evaluate(cursor_over(code + 2, sizeof(code) - 2), &snapshot,
					   registers, NULL, &result));
}

TEST(calls_are_recognised, "/unwind/calls")
{
	g_assert_true(unwind_ends_in_call((const uint8_t *)"\x90\x90\xe8\x01\x02\x03\x04"));
	g_assert_true(unwind_ends_in_call((const uint8_t *)"\x90\x90\x90\x90\x90\xff\xd0"));
	g_assert_true(unwind_ends_in_call((const uint8_t *)"\x90\xff\x15\x01\x02\x03\x04"));
	g_assert_true(unwind_ends_in_call((const uint8_t *)"\x90\x90\x90\xff\x54\x24\x08"));
	g_assert_false(unwind_ends_in_call((const uint8_t *)"\x90\x90\x90\x90\x90\xff\xe0"));
	g_assert_false(unwind_ends_in_call((const uint8_t *)"\x90\x90\xe9\x01\x02\x03\x04"));
}

static struct code_place find_anywhere(void *rules, uint64_t address)
{
	return (struct code_place){ rules, rules, address };
}

/* The unwinder runs with privilege, on binaries and stacks that anyone can craft. */
TEST(mangled_binaries_are_survived, "/unwind/mangled-binaries")
{
	AUTO(elf_file) *original = open_library_of(elf_version);
	g_autoptr(GBytes) image = harness_read(elf_file_fd(original));
	g_autoptr(GRand) random = harness_random();
	size_t size = g_bytes_get_size(image);
	size_t walked = 0;
	GElf_Shdr frames;
	GElf_Shdr text;

	g_assert_true(elf_file_section(original, ".eh_frame", &frames) &&
		      elf_file_section(original, ".text", &text));
	for (int round = 0; round < 300; round++) {
		g_autofree uint8_t *copy = g_memdup2(g_bytes_get_data(image, NULL), size);
		uint64_t stack[64];

		for (int i = 0; i < 200; i++)
			copy[frames.sh_offset + g_rand_int(random) % frames.sh_size] =
				g_rand_int(random);
		for (int i = 0; i < round % 8; i++) { /* the headers, at both ends */
			copy[g_rand_int_range(random, 0, 700)] = g_rand_int(random);
			copy[size - g_rand_int_range(random, 1, 1800)] = g_rand_int(random);
		}
		AUTO(elf_file) *file = elf_file_open_image(
			cursor_over(copy, round % 10 ? size : g_rand_int(random) % size));
		AUTO(unwind_rules) *rules = file ? unwind_rules_new(file) : NULL;

		for (int walk = 0; rules && walk < 100; walk++) {
			struct snapshot snapshot = { .registers.known = ALL_REGISTERS,
						     .copies = { { 4096, sizeof(stack),
								   (const uint8_t *)stack } } };
			struct unwound_frame found[32];
			size_t count;

			for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
				stack[i] = text.sh_addr + g_rand_int(random) % text.sh_size;
			snapshot.registers.values[UNWIND_INSTRUCTION_POINTER] = stack[63];
			snapshot.registers.values[UNWIND_STACK_POINTER] = 4096;
			snapshot.registers.values[UNWIND_FRAME_POINTER] = 4096 + 64;
			unwind_stack(&snapshot, &(struct code_map){ find_anywhere, rules }, found,
				     32, &count);
			g_assert_true(count >= 1 && count <= 32 && found[0].address == stack[63]);
			walked += count > 1;
		}
	}
	g_assert_cmpuint(walked, >, 1000);
}
