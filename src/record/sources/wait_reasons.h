/* Why a thread is off the CPU, in one word. It needs neither a stack nor the kernel's symbols. */
#pragma once

#include "record/sources/records.h"

/* The result is a constant, and NULL for a thread that is running or has ended. */
const char *wait_reason(const struct activity *activity);
