/* `xlens query`: a table's rows, or their sums. */
#pragma once

#include "report/request.h"

/* `by` is columns joined by commas, or NULL. */
struct error *listing_write(const struct report_request *request, const struct table_type *type,
			    const char *by);
