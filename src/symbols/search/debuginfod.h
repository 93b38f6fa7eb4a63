/*
 * Asks debuginfod servers, with libdebuginfod, which is loaded only for this. The library's cache
 * is a scratch folder, because it keeps whatever a server sends, and takes a download that was
 * broken off for a miss.
 */
#pragma once

#include "symbols/search/visit.h"

/* Sets the library's environment, so no other thread may be running. Gives the scratch folder. */
struct error *debuginfod_start(const struct place *place, char **out_scratch);
void debuginfod_finish(const char *scratch);

/* Notes the request in the visit's module. */
void debuginfod_visit(struct visit *visit);
