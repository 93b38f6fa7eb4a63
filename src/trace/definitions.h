/*
 * A trace's strings, modules, frames and stacks, in memory and by id. They are read from a trace
 * that is to be rewritten, or kept beside a writer whose older output is dropped.
 */
#pragma once

#include "base/id_map.h"
#include "trace/reader.h"

enum {
	DEFINITION_TYPES = FIELD_STACK - FIELD_STRING + 1
};

/* Each begins with the batch that last used it, which is 0 in the place of an undefined id. */

struct defined_string {
	uint32_t used;
	char *text;
};

struct defined_module {
	uint32_t used;
	uint32_t kind;
	uint32_t name;
	uint32_t path;
	uint32_t build_id;
	uint32_t hash;
	GBytes *image; /* may be NULL */
};

struct defined_level {
	uint32_t function;
	uint32_t is_made_up;
	uint32_t source;
	uint32_t line;
};

struct defined_frame {
	uint32_t used;
	uint32_t module;
	uint64_t address;
	bool is_return;
	bool is_guessed;
	uint16_t level_count;
	struct defined_level *levels;
};

struct defined_stack {
	uint32_t used;
	uint32_t parent;
	uint32_t frame;
};

struct definitions;

struct definitions *definitions_new(void);
struct definitions *definitions_load(struct trace *trace);
void definitions_free(struct definitions *definitions);
DEFINE_AUTO(definitions)

/* Takes a row of a kind that has no time. `bytes` is the value of its FIELD_BYTES. */
void definitions_add(struct definitions *definitions, enum event_kind kind, const int64_t *values,
		     struct cursor bytes);

/* One of the structs above, by its type; NULL if the id is not defined. */
const void *definitions_find(const struct definitions *definitions, enum field_type type,
			     int64_t id);

/* "" if the id is not defined. */
const char *definitions_text(const struct definitions *definitions, int64_t string);

/* Every defined id is lower. */
uint32_t definitions_id_limit(const struct definitions *definitions, enum field_type type);

/* The rest is for a writer. These two give 0 for what is not defined. */
uint32_t definitions_find_string(const struct definitions *definitions, const char *text);
uint32_t definitions_find_stack(const struct definitions *definitions, uint32_t parent,
				uint32_t frame);

/* An undefined id that is higher than `above`. Those that were dropped are given out again. */
uint32_t definitions_free_id(struct definitions *definitions, enum field_type type, uint32_t above);

/* Batches count from 1. Whatever is defined or used from now on is so in this one. */
void definitions_begin_batch(struct definitions *definitions, uint32_t batch);
void definitions_note_uses(struct definitions *definitions, enum event_kind kind,
			   const int64_t *values);

/* Some of the definitions. It is good until one is added. */
struct definition_set;

struct definition_set *definitions_used_since(const struct definitions *definitions,
					      uint32_t batch);
void definition_set_free(struct definition_set *set);
DEFINE_AUTO(definition_set)

void definition_set_add(struct definition_set *set, enum field_type type, int64_t id);
void definition_set_add_uses(struct definition_set *set, const struct event *event);

/* Adds all that its members refer to. */
void definition_set_complete(struct definition_set *set);

bool definition_set_has(const struct definition_set *set, enum field_type type, uint32_t id);

/* Removes from a cache of ids of that type those that are not in the set. */
void definition_set_prune(const struct definition_set *set, enum field_type type,
			  struct id_map *cache);

/* `kept` must be complete. */
void definitions_keep(struct definitions *definitions, const struct definition_set *kept);
