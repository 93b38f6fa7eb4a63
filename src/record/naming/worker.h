/* The process that reads symbols and DWARF for a recorder, without the recorder's privilege. */
#pragma once

#include <glib.h>

/* Answers requests on standard input until the recorder hangs up. */
void worker_run(void) G_GNUC_NORETURN;
