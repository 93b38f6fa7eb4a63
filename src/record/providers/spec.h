/* One provider that a session asks for, in xperf's spelling. */
#pragma once

#include "manifest/installed.h"

enum provider_kind {
	PROVIDER_OF_PROGRAM, /* NAME|GUID[:KEYWORDS[:LEVEL[:stack]]] */
	PROVIDER_TRACEPOINT, /* SYSTEM:EVENT[:stack] */
	PROVIDER_USDT,	     /* [usdt:]PROVIDER:PROBE[:stack] */
};

struct provider_spec {
	enum provider_kind kind;
	char *name;
	char *probe;	  /* a pattern with * and ?; NULL for a program's */
	struct guid guid; /* all zeros unless it was given, or a manifest has it */
	uint64_t keywords;
	uint8_t level;
	bool takes_stacks;
	bool is_installed;
	bool is_found; /* the session has met it */
};

struct error *provider_spec_parse(const char *text, struct known_providers *known,
				  struct provider_spec *out);
void provider_spec_clear(struct provider_spec *spec);

#define AUTO_SPEC __attribute__((cleanup(provider_spec_clear))) struct provider_spec

/* As provider_spec_parse() takes it. */
char *provider_spec_format(const struct provider_spec *spec);

/* An array of struct provider_spec, from such texts joined by '+'. `list` may be NULL. */
struct error *provider_specs_parse(const char *list, struct known_providers *known, GArray **out);

static inline struct provider_spec *provider_spec_at(const GArray *specs, unsigned index)
{
	return &g_array_index(specs, struct provider_spec, index);
}

bool provider_spec_names(const struct provider_spec *spec, const char *name, struct guid guid);

/*
 * Whether any of `specs` asks for that tracepoint or USDT probe; those that do are then found.
 * `takes_stacks` says whether any of them does.
 */
bool provider_specs_want_probe(GArray *specs, enum provider_kind kind, const char *provider,
			       const char *probe, bool *takes_stacks);
