/* Interned strings: equal text has one id. Ids count up from 0, which is "". */
#pragma once

#include <stdint.h>

#include "base/scope.h"

struct string_pool;

struct string_pool *string_pool_new(void);
void string_pool_free(struct string_pool *pool);
DEFINE_AUTO(string_pool)

/* NULL is taken as "". */
uint32_t string_pool_intern(struct string_pool *pool, const char *text);

/* The text lives as long as the pool. */
const char *string_pool_text(const struct string_pool *pool, uint32_t id);
uint32_t string_pool_count(const struct string_pool *pool);
