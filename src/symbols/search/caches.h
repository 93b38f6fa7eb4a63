/* What is kept between runs: files that have passed their check, and misses. Safe from any thread.
 */
#pragma once

#include "symbols/search/candidate.h"

/*
 * Puts the file in each of `caches`, which are stores, so that a reader sees all of it or nothing.
 * The error is of the last that could not be written.
 */
struct error *caches_keep(char *const *caches, const struct wanted_module *module,
			  const struct candidate *candidate);

/* For ten minutes. `question` is any text that stands for what was asked, and of whom. */
void cache_remember_miss(const char *cache, const char *question, const char *outcome);

void cache_drop_old_misses(const char *cache);

/* That outcome, and how to have it forgotten; or NULL. */
char *cache_recall_miss(const char *cache, const char *question);
