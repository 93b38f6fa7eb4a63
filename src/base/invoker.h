/* The user who ran sudo, for whom a root process is acting. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* False unless this process is root by way of sudo. */
bool invoker_find(uid_t *uid, gid_t *gid);
