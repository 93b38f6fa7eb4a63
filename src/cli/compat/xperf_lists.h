/* xperf -loggers and -providers, and the names that xperf has for sessions. */
#pragma once

#include "base/error.h"

/* xperf's kernel logger, which a NULL `logger` means too, is our default session. */
const char *session_name(const char *logger);
const char *logger_name(const char *session);

/* Both take the rest of the command line. */
struct error *xperf_list_loggers(char *const *names);
struct error *xperf_list_providers(char *const *kinds);
