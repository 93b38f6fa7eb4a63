/* Where each file system is mounted, as the recorder sees it. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct mounts;

/* Borrows `list_path`, the name of a mountinfo file, and reads that when it must. */
struct mounts *mounts_new(const char *list_path);
void mounts_free(struct mounts *mounts);

/*
 * Turns a path from the root of the file system `device`, in the kernel's own numbering, into a
 * full one. If no mount shows that file, the path gets "(major:minor)" before it.
 */
void mounts_place(struct mounts *mounts, uint32_t device, GString *path);
