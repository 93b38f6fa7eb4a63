/* The files that tracerpt writes. */
#pragma once

#include <stdio.h>

#include "tables/model.h"

struct tracerpt_request {
	struct model *model;
	const char *const *paths; /* of the traces that it was made of, ending with NULL */
	bool has_raw_times;
	FILE *out;
};

void tracerpt_write_xml(const struct tracerpt_request *request);
void tracerpt_write_csv(const struct tracerpt_request *request);
void tracerpt_write_summary(const struct tracerpt_request *request);
void tracerpt_write_xml_report(const struct tracerpt_request *request);
void tracerpt_write_html_report(const struct tracerpt_request *request);
