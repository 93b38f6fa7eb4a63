/*
 * The manifests and MOF files that have been installed. Each provider has a copy of its file, as it
 * was, under its GUID. So later releases can read them, and two files can share a provider.
 */
#pragma once

#include "manifest/manifest.h"

/* `name` in XLENS_DATA_DIR, or else in the machine's own folder. */
char *data_path(const char *name);

/* Writes a file there whole, and makes its folder first. */
struct error *data_write(const char *path, GBytes *bytes);

/* Both add the providers that they have dealt with to `schemas`. */
struct error *installed_add(const char *path, bool is_mof, GPtrArray *schemas);
struct error *installed_remove(const char *path, bool is_mof, GPtrArray *schemas);

/* The providers of some files, and then the installed ones, which are read only when needed. */
struct known_providers;

struct known_providers *known_providers_new(void);
void known_providers_free(struct known_providers *known);
DEFINE_AUTO(known_providers)

struct error *known_providers_add_file(struct known_providers *known, const char *path);

/* An array of struct schema. */
const GPtrArray *known_providers_list(struct known_providers *known);

/* By its GUID, or its name in any case; or NULL. */
const struct schema *known_providers_find(struct known_providers *known, const char *name);

/* As schemas_complete(). */
struct event_type *known_providers_complete(struct known_providers *known, struct event_type *type);
