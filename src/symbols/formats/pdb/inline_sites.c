#include "symbols/formats/pdb/inline_sites.h"

#include "symbols/symbol.h"

enum {
	S_INLINESITE = 0x114d,
	S_INLINESITE_END = 0x114e,
	S_INLINESITE2 = 0x115d,
	DEEPEST = SYMBOL_MAX_LEVELS - 1,
};

/* A site's *annotations* are a program that steps through its code and its lines. */
enum annotation {
	ANNOTATION_END,
	SET_OFFSET,
	SET_CHUNK,
	ADD_OFFSET,
	SET_LENGTH,
	SET_FILE,
	ADD_LINE,
	ADD_OFFSET_AND_LINE = 11,
	ADD_OFFSET_WITH_LENGTH,
	LAST_ANNOTATION, /* the last and the others are about columns and kinds of ranges */
};

struct machine {
	GArray *ranges;
	uint64_t depth;
	uint32_t offset;
	uint32_t chunk; /* 0, or the number of a block of separated code */
	bool knows_lines;
	struct inline_range next; /* the file and the line so far */
	struct inline_range open;
	bool is_open;
};

/* One, two or four bytes, the highest first, as the top bits of the first say. */
static uint32_t read_compressed(struct cursor *in)
{
	uint32_t value = cursor_u8(in);
	size_t more = value < 0x80 ? 0 : value < 0xc0 ? 1 : 3;

	if (value >= 0xe0)
		cursor_fail(in);
	value &= more ? 0x3f : 0x7f;
	while (more--)
		value = value << 8 | cursor_u8(in);
	return value;
}

static void add_line(struct machine *machine, uint32_t operand)
{
	if (machine->knows_lines)
		machine->next.position.line += operand & 1 ? -(operand >> 1) : operand >> 1;
}

static void end_range(struct machine *machine, uint32_t end)
{
	uint32_t start = machine->open.extent.start;

	if (machine->is_open && end > start) {
		machine->open.extent.size = end - start;
		g_array_append_val(machine->ranges, machine->open);
	}
	machine->is_open = false;
}

/* A range lasts until the next one starts, unless it is given a length first. */
static void start_range(struct machine *machine, uint32_t step)
{
	machine->offset += step;
	end_range(machine, machine->offset);
	machine->open = machine->next;
	machine->open.extent.start = machine->depth << 32 | machine->offset;
	machine->is_open = machine->chunk == 0;
}

static void apply(struct machine *machine, enum annotation annotation, struct cursor *in)
{
	uint32_t operand = read_compressed(in);

	switch (annotation) {
	case SET_OFFSET:
		machine->offset = operand;
		break;
	case SET_CHUNK:
		machine->chunk = operand;
		machine->is_open = false;
		break;
	case ADD_OFFSET:
		start_range(machine, operand);
		break;
	case SET_LENGTH:
		machine->offset += operand;
		end_range(machine, machine->offset);
		break;
	case SET_FILE:
		machine->next.position.file = operand;
		break;
	case ADD_LINE:
		add_line(machine, operand);
		break;
	case ADD_OFFSET_AND_LINE:
		add_line(machine, operand >> 4);
		start_range(machine, operand & 0xf);
		break;
	case ADD_OFFSET_WITH_LENGTH:
		/* Unlike after SET_LENGTH, the next step counts from this range's start. */
		start_range(machine, read_compressed(in));
		end_range(machine, machine->offset + operand);
		break;
	default:
		if (annotation > LAST_ANNOTATION)
			cursor_fail(in);
	}
}

static bool read_site(struct machine *machine, struct codeview_record record,
		      const struct pdb_lines *lines)
{
	struct cursor *in = &record.body;

	cursor_le64(in); /* the offsets of its parent and of its end */
	machine->next.inlinee = cursor_le32(in);
	machine->next.position = pdb_lines_of_inlinee(lines, machine->next.inlinee);
	machine->knows_lines = machine->next.position.file != PDB_NO_FILE;
	if (record.kind == S_INLINESITE2)
		cursor_le32(in); /* how often it ran */
	while (cursor_left(in)) {
		enum annotation annotation = read_compressed(in);

		if (annotation == ANNOTATION_END)
			break;
		apply(machine, annotation, in);
	}
	return !in->failed;
}

GArray *inline_sites_read(struct cursor *records, const struct pdb_lines *lines)
{
	GArray *ranges = g_array_new(false, false, sizeof(struct inline_range));
	uint32_t parents[DEEPEST + 1] = { 0 };
	struct codeview_record record;
	uint32_t site_count = 0;
	size_t depth = 0;

	while (codeview_next(records, &record)) {
		if (record.kind == S_INLINESITE_END && depth)
			depth--;
		if (record.kind != S_INLINESITE && record.kind != S_INLINESITE2)
			continue;
		if (++depth > DEEPEST)
			continue;
		struct machine machine = { .ranges = ranges, .depth = depth };

		machine.next.parent = parents[depth - 1];
		machine.next.extent.order = parents[depth] = ++site_count;
		if (!read_site(&machine, record, lines))
			cursor_fail(records);
	}
	g_array_sort(ranges, compare_extents);
	return ranges;
}

const struct inline_range *inline_sites_find(GArray *ranges, const struct inline_range *caller,
					     uint32_t offset)
{
	uint64_t depth = caller ? (caller->extent.start >> 32) + 1 : 1;
	const struct inline_range *range = extent_find(ranges, depth << 32 | offset);

	return range && range->parent == (caller ? caller->extent.order : 0) ? range : NULL;
}
