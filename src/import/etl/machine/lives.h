/*
 * When each process, thread, image or method existed. Windows tells that by starts and ends, and by
 * rundowns of what exists at either end of the trace. Any of them may be missing or repeated.
 */
#pragma once

#include "import/etl/import.h"

#define NEVER_ENDS INT64_MAX

/* Those of one time are taken in this order. */
enum evidence {
	EVIDENCE_START,
	EVIDENCE_RUNDOWN,
	EVIDENCE_END,
	EVIDENCE_MENTION, /* by a record that is about something else */
};

/* What a life has is 0 until some evidence gives it. Texts are the import's. */
struct life {
	uint64_t address; /* this and the next are its key */
	uint32_t id;
	enum evidence evidence; /* the best of it */
	int64_t seen_ns;	/* first */
	int64_t from_ns;
	int64_t to_ns;
	uint64_t size;
	uint32_t identity; /* if this differs, it is another's life */
	uint32_t name;
	uint32_t detail; /* a command line, or a PDB */
	uint32_t parent;
	uint32_t user;
	uint32_t exit_status;
	uint32_t module; /* of an image: the trace's, once it is written */
};

static inline GArray *lives_new(void)
{
	return g_array_new(false, false, sizeof(struct life));
}

/* The evidence of opcodes 1 to 4, or 10. */
enum evidence evidence_of_opcode(uint8_t opcode);

/* Turns evidence, each at its `seen_ns`, into lives, in order of key and then of time. */
void lives_settle(GArray *lives, int64_t before_ns);

/* Of those without an address: the last to have begun by then, or else the first; or NULL. */
const struct life *lives_at(const GArray *lives, uint32_t id, int64_t time_ns);

/* Keeps `life` within that of its process, which may be NULL. */
void life_confine(struct life *life, const struct life *process);
