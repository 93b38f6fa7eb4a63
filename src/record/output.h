/*
 * The file that a trace goes to. It is always a new file, private to its owner, who under sudo
 * is the invoking user. It has a temporary name until it is committed, so a start that fails
 * leaves an older trace as it was.
 */
#pragma once

#include "base/error.h"

struct output;

struct error *output_create(const char *path, struct output **out);
int output_fd(const struct output *output);
struct error *output_commit(struct output *output);

/* Removes the file unless it was committed. */
void output_free(struct output *output);
DEFINE_AUTO(output)

/* `path` if nothing is there, or else a numbered name beside it that is free. */
char *output_unused_path(const char *path);

/* Moves a finished trace, to another file system if need be. On failure it stays where it is. */
struct error *output_move(const char *from, const char *to);
