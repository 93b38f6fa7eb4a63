/* One system call serves locks, condition variables and joins alike. A stack tells them apart. */
#pragma once

#include "tables/model.h"

struct reasons;

struct reasons *reasons_new(struct model *model);
void reasons_free(struct reasons *reasons);
DEFINE_AUTO(reasons)

/* `recorded` and the result are ids in the model's pool, and `stack` is one of its code. */
uint32_t reasons_refine(struct reasons *reasons, uint32_t recorded, uint32_t stack);
