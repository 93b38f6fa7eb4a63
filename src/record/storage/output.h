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
uint64_t output_bytes(const struct output *output);
int output_fd(const struct output *output);
struct error *output_commit(struct output *output);

/* A new file that is to take the place of one that is being recorded, as it does once committed. */
struct error *output_create_successor(const struct output *older, struct output **out);

/* Refuses a path that a new output could not take the place of. */
struct error *output_check(const char *path);

/* The same for an existing file, which no other session can then take until `fd` is closed. */
struct error *output_lock(const char *path, int *fd);

/* "trace.xlens" as "trace-stall-2.xlens", for the `label` "stall". It may be NULL. */
char *output_numbered_path(const char *path, const char *label, unsigned number);

/* The name of one of a series of files: `pattern` with the number for its "%d", or else added. */
char *output_part_path(const char *pattern, unsigned number);

/* `path`, or if a file is there, the first free one with a number. */
char *output_free_path(const char *path);

/*
 * Once the trace is closed: follows the file if it was renamed, and restores it if it was deleted.
 */
struct error *output_settle(struct output *output);

/* The closed trace has become part of the one at `path`. */
void output_follow(struct output *output, const char *path);

/* Removes the file unless it was committed. */
void output_free(struct output *output);
DEFINE_AUTO(output)

/* Where a trace that was at `path` is now, since a later one may have displaced it; or NULL. */
char *output_locate(const char *path, uint64_t inode);

/* Moves a finished trace, to another file system if need be. On failure it stays where it is. */
struct error *output_move(const char *from, const char *to);
