/* Whether this machine and this user can record, checked first so that the answer is plain. */
#pragma once

#include "base/error.h"

struct error *preflight_check(void);
