/* The views of `xlens report`. Each is a query of the samples, and a layout. */
#pragma once

#include "report/request.h"

struct view_options {
	const char *function;
	int64_t least_share; /* of the nodes that a tree shows as text; a COLUMN_PERCENT value */
};

struct view {
	const char *name;
	const char *aliases[4]; /* ending with NULL */
	const char *description;
	bool needs_function;
	bool shows_idle;
	struct error *(*write)(const struct report_request *request, const struct rows *samples,
			       const struct view_options *options);
};

/* Ends with a row that has no name. The first is the default. */
extern const struct view views[];

struct error *view_find(const char *name, const struct view **out);
struct error *view_write(const struct view *view, const struct report_request *request,
			 const struct view_options *options);
