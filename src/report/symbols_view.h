/* For each module: whether it has names and from where, and each place that was tried. */
#pragma once

#include "report/views.h"

/* It has no table, so `rows` is NULL. */
view_writer view_symbols;
