/* The places that a symbol path names, in the syntax of _NT_SYMBOL_PATH. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum place_kind {
	PLACE_FOLDER, /* flat, or laid out as a store */
	PLACE_SERVER,
	PLACE_DEBUGINFOD,
};

struct place {
	enum place_kind kind;
	char *address; /* a path or a URL; for debuginfod, any number of URLs between spaces */
	char *label;   /* the same without passwords */
	char **caches; /* the folders that get a copy of what it has; a server has at least one */
};

struct symbol_path {
	GPtrArray *places; /* in order. Each cache is one too, and at most one is of debuginfod. */
	GPtrArray *notes;  /* on what could not be taken as it was written */
	GPtrArray *caches; /* named by cache*, and so for all that follows */
};

struct symbol_path *symbol_path_new(void);
void symbol_path_free(struct symbol_path *path);

/* Appends elements joined by ';'. The error is of the first that is wrong; the rest are added. */
struct error *symbol_path_add(struct symbol_path *path, const char *text);

/* Appends servers as DEBUGINFOD_URLS lists them. */
void symbol_path_add_debuginfod(struct symbol_path *path, const char *urls);

bool is_http_url(const char *text);

/* Such as c:\symbols, \\host\share or %SystemDrive%\symbols. */
bool is_windows_path(const char *text);
