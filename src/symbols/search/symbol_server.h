/* Asks a store over HTTP, as Microsoft's and Mozilla's symbol servers are. */
#pragma once

#include "symbols/search/visit.h"

/* Notes each request in the visit's module. */
void symbol_server_visit(struct visit *visit);
