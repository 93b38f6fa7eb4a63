/* Says what a file is that is no trace. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum {
	LOOKS_BYTES = 512
};

/* `start` is up to LOOKS_BYTES of it. */
struct error *looks_refuse(struct cursor start);
