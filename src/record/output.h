/*
 * The file that a trace goes to. It is always a new file, private to its owner, who under sudo
 * is the invoking user. It has a temporary name until it is committed, so a start that fails
 * leaves an older trace as it was.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct output;

/*
 * With `is_default`, nobody asked for `path`. An older file there is then kept as PATH.old, and
 * if another session is recording to it, a numbered name beside it is used.
 */
struct error *output_create(const char *path, bool is_default, struct output **out);
const char *output_path(const struct output *output);
uint64_t output_inode(const struct output *output);
int output_fd(const struct output *output);
struct error *output_commit(struct output *output);

/*
 * Once the trace is closed: follows the file if it was renamed, and restores it if it was deleted.
 */
struct error *output_settle(struct output *output);

/* Removes the file unless it was committed. */
void output_free(struct output *output);
DEFINE_AUTO(output)

/* Where a trace that was at `path` is now, since a later one may have displaced it; or NULL. */
char *output_locate(const char *path, uint64_t inode);

/* Moves a finished trace, to another file system if need be. On failure it stays where it is. */
struct error *output_move(const char *from, const char *to);
