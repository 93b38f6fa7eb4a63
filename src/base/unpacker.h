/* Reads the members of a zip or a cabinet. Their names never become paths. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct unpacker;

bool unpacker_knows(GBytes *bytes);

struct error *unpacker_open(GBytes *bytes, struct unpacker **out);
void unpacker_free(struct unpacker *unpacker);
DEFINE_AUTO(unpacker)

/* Moves to the next file. Its name, without folders, lasts until the next call; NULL at the end. */
const char *unpacker_next(struct unpacker *unpacker);

/* Writes that file. One of over 256 MB and 500 times the archive's size is refused. */
struct error *unpacker_extract(struct unpacker *unpacker, int fd);

/* The same into a scratch file, which is mapped. If it is damaged, `out` is what came before. */
struct error *unpacker_read(struct unpacker *unpacker, GBytes **out);
