/* An XML file as a tree of elements, without their text, and with no prefixes on their names. */
#pragma once

#include "base/error.h"

struct element {
	char *name;
	char **attributes; /* names and values in turn */
	unsigned line;
	struct element *parent;
	struct element *first_child;
	struct element *next;
};

/* An error begins with "PATH:LINE: ". */
struct error *xml_parse(const char *path, GBytes *bytes, struct element **root);

void element_free(struct element *root);
DEFINE_AUTO(element)

/* NULL if it is absent. */
const char *element_get(const struct element *element, const char *attribute);

/* The first from `element` on that has the name; or NULL. */
const struct element *element_seek(const struct element *element, const char *name);

/* `parent` may be NULL. */
static inline const struct element *element_child(const struct element *parent, const char *name)
{
	return parent ? element_seek(parent->first_child, name) : NULL;
}

#define FOR_EACH_CHILD(child, parent, name)                                                        \
	for (const struct element *child = element_child(parent, name); child;                     \
	     child = element_seek(child->next, name))
