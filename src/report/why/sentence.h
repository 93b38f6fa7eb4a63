/* A chain of waits in one plain sentence. */
#pragma once

#include "query/waits/chain.h"

/* Such as "ui waited 200.1 ms for a lock held by db, which slept in write_back." */
char *sentence_of_chain(const struct model *model, const struct chain *chain);

/* The function of a stack that a reader would know it by: the program's own innermost. Or "". */
const char *sentence_place(const struct model *model, uint32_t stack);

/* What to call whatever had a CPU. */
const char *sentence_holder(const struct model *model, const struct holder *holder);
