/* Which file a blocked thread was waiting for. */
#pragma once

#include "tables/schedule/spans.h"

/* Both are ids in the model's pool, and 0 if the wait was for no file. */
struct awaited_file {
	uint32_t op;
	uint32_t file;
};

struct awaited_files;

struct awaited_files *awaited_files_load(struct model *model);
void awaited_files_free(struct awaited_files *files);

/* The fault or the call that the wait was part of; or failing those, the transfer that ended it. */
struct awaited_file awaited_files_find(const struct awaited_files *files, const struct span *wait);
