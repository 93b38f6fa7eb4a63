/* Executables, libraries and drivers, and the methods that .NET compiles as it runs. */
#pragma once

#include "import/etl/machine/lives.h"

extern const struct area images_area;

/* In the survey, with each of the providers' records. */
void images_survey_method(struct import *import, const struct etl_record *record,
			  const struct etl_descriptor *descriptor);

/* After it: arrays of struct life, whose ids are pids. The kernel's is 0. */
const GArray *images_list(const struct import *import);
const GArray *images_list_methods(const struct import *import);

uint32_t images_write_method_name(struct import *import, const struct life *method);
