/* `xlens info`: what a trace holds, how it was recorded, and on what. */
#pragma once

#include "report/request.h"

void info_write(const struct report_request *request);
