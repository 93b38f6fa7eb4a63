/* The status line of `record` on a terminal, and its keys. It runs in the session's main loop. */
#pragma once

#include "record/session/session.h"

struct live;

/*
 * NULL if standard error is no terminal. A command shares the screen, so the line is then kept on
 * its last row; and it has the keyboard, unless `insists_on_keys`.
 */
struct live *live_start(struct session *session, bool has_command, bool insists_on_keys);

/* Leaves the terminal as it was. */
void live_free(struct live *live);

/* Prints a message above the line, once the terminal takes output. */
void live_say(struct live *live, const char *message);
