/* The classes of a MOF file, with their qualifiers and properties, and nothing of their meaning. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* A class, or one of its properties. */
struct mof_item {
	char *name;
	char *type; /* of a class, its parent; may be NULL */
	unsigned line;
	GHashTable *qualifiers; /* arrays of texts, by their names in lower case */
	GPtrArray *properties;
	bool is_array;
	char *size; /* in the brackets; may be NULL */
};

/* An array of struct mof_item. An error is ERROR_USAGE, and begins with "PATH:LINE: ". */
struct error *mof_parse(const char *path, const char *text, GPtrArray **classes);

/* NULL if the item has no such qualifier, or that has no such value. */
const char *mof_qualifier(const struct mof_item *item, const char *name, unsigned index);

static inline bool mof_has(const struct mof_item *item, const char *name)
{
	return g_hash_table_contains(item->qualifiers, name);
}
