/* The views of providers' events and of their regions. */
#pragma once

#include "report/views.h"

view_writer view_events;
view_writer view_regions;

/* A line for the overview, or "" if the trace has no such events. */
char *events_summarise(const struct report_request *request);

/* For quality_assess(), of rows of either table. */
void events_assess(struct table *quality, const struct rows *rows);
