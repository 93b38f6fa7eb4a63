/*
 * The command of `record -- COMMAND`. It is forked first, so that it inherits nothing of the
 * recorder's, and held back until events flow.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct command;

/* Without `has_input`, it reads /dev/null. */
struct error *command_fork(char *const *arguments, bool has_input, struct command **out);
pid_t command_pid(const struct command *command);

/* Lets it run, and returns once its exec has succeeded or failed. */
struct error *command_release(struct command *command);

/* Waits for it to end, for ever if `timeout_ms` is -1. The status is as a shell gives it. */
bool command_wait(struct command *command, int timeout_ms, int *exit_status);

/* A command that was never released ends without running. */
void command_free(struct command *command);
DEFINE_AUTO(command)
