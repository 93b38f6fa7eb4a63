/* The C and C++ header that lets a program log a manifest's events, by the names that mc gives. */
#pragma once

#include "manifest/schema.h"

char *header_generate(const GPtrArray *schemas);
