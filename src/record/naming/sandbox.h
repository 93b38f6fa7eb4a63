/* Gives up everything but reading files, for good. */
#pragma once

#include <stdbool.h>

/* False if any part of that failed, and then the process must go no further. */
bool sandbox_enter(void);
