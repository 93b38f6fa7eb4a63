/* The first thing that a user sees of a trace. As text it fits one screen. */
#pragma once

#include "report/views.h"

struct error *overview_write(const struct report_request *request, const struct rows *work,
			     const struct view_options *options);
